// What differs when the provider only writes YAML files: nothing checks, stops or waits.
import type { LaunchParameters } from "../sdk/render/launchEdit";
import { configurationOf, stateLocationsIn } from "../sdk/spec/configuration";
import { digest } from "../sdk/spec/digest";
import { needsStore } from "../sdk/spec/files";
import type { Finding } from "../sdk/spec/findings";
import { effectiveUpgradeMode } from "../sdk/spec/stateDefaults";
import { isJob, type Spec } from "../sdk/spec/types";

export function renderOnlyFindings(spec: Spec): Finding[] {
  if (isJob(spec) && needsStore(spec)) {
    const problem = "With renderYamlToDirectory no cluster is contacted, so nothing can be sent to an artifact store.";
    const fix = "Put the job's files in the image or at URLs.";
    return [{ rule: "rendered-job-has-no-local-files", severity: "error", path: ["artifactStore"], problem, fix }];
  }
  if (isJob(spec) && spec.restore?.from === "latest") {
    const problem =
      "With renderYamlToDirectory no cluster is contacted, so the job's storage cannot be searched for its latest state.";
    const fix = "Give the path of the savepoint or checkpoint.";
    return [{ rule: "rendered-job-names-its-state", severity: "error", path: ["restore", "from"], problem, fix }];
  }
  if (spec.managedBy === "operator" || !isJob(spec)) return [];
  const rule = "rendered-job-needs-the-operator";
  if (spec.kind === "sessionJob") {
    const problem =
      "Without the operator a session job has no Kubernetes object, so renderYamlToDirectory cannot write it.";
    return [{ rule, severity: "error", path: ["cluster"], problem, fix: 'Set managedBy: "operator" on the cluster.' }];
  }
  const problem =
    "With renderYamlToDirectory nothing takes a savepoint before a new version of these files is applied.";
  const fix = 'Set managedBy: "operator", which takes them, or job.upgradeMode: "stateless" if the job needs no state.';
  return effectiveUpgradeMode(spec) === "stateless"
    ? []
    : [{ rule, severity: "error", path: ["managedBy"], problem, fix }];
}

/** The job id never changes, so that high availability cannot bring back an old version beside a new one. */
export function launchWithoutRollout(spec: Spec, revision: string): LaunchParameters {
  if (!isJob(spec)) return { id: revision };
  const { restore, job, namespace, name } = spec;
  const from = restore?.from ?? job.initialSavepointPath;
  return {
    id: revision,
    jobId: digest(namespace) + digest(name),
    restoreFrom: from === "empty" ? undefined : from,
    allowNonRestoredState: job.allowNonRestoredState,
    redeployNonce: job.savepointRedeployNonce,
    upgradeMode: effectiveUpgradeMode(spec),
    locations: stateLocationsIn({ ...spec.operatorKeys, ...configurationOf(spec) }),
  };
}
