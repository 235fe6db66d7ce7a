import { configurationOf, hasHighAvailability, KEYS, stateLocationsIn, upgradeModeOf } from "../configuration";
import { isCluster, isJob, type ClusterSpec, type JobSpec, type Spec } from "../types";
import { when, type Rule, type RuleContext } from "./rule";

const URI = /^[a-z][\w+.-]*:\/\S*$/i;

/** A job with the cluster it runs on, where that is known. */
function jobAndCluster(spec: Spec, context: RuleContext): [JobSpec, ClusterSpec] | undefined {
  const cluster = isCluster(spec) ? spec : context.cluster;
  return isJob(spec) && cluster ? [spec, cluster] : undefined;
}

export const stateRules: Rule[] = [
  {
    id: "valid-storage",
    severity: "error",
    reads: ["storage"],
    check: (spec) => {
      if (!isCluster(spec) || !spec.storage) return [];
      const { directory, claimName } = spec.storage;
      return [
        ...when((directory === undefined) === (claimName === undefined), {
          path: ["storage"],
          problem: "It needs exactly one of directory and claimName.",
          fix: 'Write { directory: "s3://bucket/flink" } or { claimName: "flink-state" }.',
        }),
        ...when(directory !== undefined && !URI.test(directory), {
          path: ["storage", "directory"],
          value: directory,
          problem: "It needs a scheme, and cannot hold spaces.",
          fix: 'Write it like "s3://bucket/flink", or "file:///mnt/state" for a volume that podTemplate mounts.',
        }),
      ];
    },
  },
  {
    id: "valid-restore",
    severity: "error",
    reads: ["job.initialSavepointPath"],
    check: (spec) => {
      if (!isJob(spec)) return [];
      const from = spec.restore?.from;
      return [
        ...when(from !== undefined && from !== "empty" && !URI.test(from) && !from.startsWith("/"), {
          path: ["restore", "from"],
          value: from,
          problem: "It is not the path of a savepoint or checkpoint.",
          fix: 'Give the whole path, such as "s3://bucket/savepoint-1a2b3c-4d5e", or "empty" to drop the state.',
        }),
        ...when(spec.job.savepointRedeployNonce !== undefined && !spec.job.initialSavepointPath, {
          path: ["job", "savepointRedeployNonce"],
          value: spec.job.savepointRedeployNonce,
          problem: "It redeploys from job.initialSavepointPath, which is not set.",
          fix: "Set that too, or remove the nonce.",
        }),
      ];
    },
  },
  {
    id: "stateful-job-has-directories",
    severity: "error",
    reads: ["storage", "flinkConfiguration", "job.upgradeMode"],
    check: (spec, context) => {
      const [job, cluster] = jobAndCluster(spec, context) ?? [];
      // The operator's own defaults may supply the directories.
      if (!job || !cluster || spec.managedBy === "operator") return [];
      const { savepoints, checkpoints } = stateLocationsIn({ ...configurationOf(cluster), ...configurationOf(job) });
      const mode = upgradeModeOf(job);
      const fix = (key: string): string => `Add storage${isCluster(spec) ? "" : " to the cluster"}, or set "${key}".`;
      const upgradeMode = { path: ["job", "upgradeMode"], value: mode };
      return [
        ...when(mode === "savepoint" && !savepoints, {
          ...upgradeMode,
          problem: "There is no directory for savepoints.",
          fix: fix("state.savepoints.dir"),
        }),
        ...when(mode !== "stateless" && !checkpoints, {
          ...upgradeMode,
          problem: "There is no directory for checkpoints.",
          fix: fix("state.checkpoints.dir"),
        }),
        ...when(job.onDelete === "savepoint" && !savepoints, {
          path: ["onDelete"],
          value: job.onDelete,
          problem: "There is no directory for savepoints.",
          fix: fix("state.savepoints.dir"),
        }),
      ];
    },
  },
  {
    id: "stateful-job-has-high-availability",
    severity: "warning",
    reads: ["storage", "flinkConfiguration", "job.upgradeMode"],
    check: (spec) =>
      when(
        spec.kind === "application" &&
          upgradeModeOf(spec) !== "stateless" &&
          !hasHighAvailability(configurationOf(spec)),
        {
          path: ["storage", "highAvailability"],
          problem: "It is off, so a JobManager that restarts runs the job again from the state of its last deployment.",
          fix: "Turn it on to carry on from the newest checkpoint.",
        },
      ),
  },
  {
    id: "valid-high-availability",
    severity: "error",
    reads: ["storage", "flinkConfiguration"],
    check: (spec) => {
      if (!isCluster(spec)) return [];
      const configuration = configurationOf(spec);
      const isOn = hasHighAvailability(configuration);
      return [
        ...when(!isOn && (spec.jobManager?.replicas ?? 1) > 1, {
          path: ["jobManager", "replicas"],
          value: spec.jobManager?.replicas,
          problem: "Standby JobManagers need high availability.",
          fix: "Add storage, or use one replica.",
        }),
        ...when(isOn && spec.managedBy === "pulumi" && !configuration[KEYS.haDirectory], {
          path: ["flinkConfiguration", KEYS.haDirectory],
          problem: "High availability needs it.",
          fix: "Set it, or add storage.",
        }),
      ];
    },
  },
];
