// Finds the JobManager of a session job's cluster.
import type { FlinkApi } from "../clients/flink";
import { targetOf, type Configuration, type SessionJobSpec, type Spec } from "../spec/types";
import { waitOptionsOf } from "../spec/wait";
import type { Clients } from "../status/clients";
import { checkFailure } from "../status/failure";
import { judge } from "../status/judge";
import { noCluster } from "../status/judgeOperator";
import { isReady, ofComponent } from "../status/observation";
import { waitUntil } from "../status/wait";
import { leaderAmong } from "./highAvailability";

/** Waits until one answers. */
export async function sessionJobManager(clients: Clients, spec: SessionJobSpec): Promise<FlinkApi> {
  const target = { ...targetOf(spec), kind: "sessionCluster", name: spec.cluster } as const;
  const { outcome, observation } = await waitUntil(clients, {
    ...waitOptionsOf(spec),
    target,
    question: {},
    judge: (seen) => {
      if (seen.flink) return { status: "ready", phase: "running" };
      const mayBeThere = seen.apiProblem ?? seen.resource ?? seen.deployments[0];
      return mayBeThere ? judge(seen, { target, until: "running" }) : noCluster({ target });
    },
    onProgress: (progress) => clients.report.progress(`session cluster "${spec.cluster}": ${progress}`),
  });
  if (outcome.status === "failed") throw checkFailure(outcome.fault);
  if (!observation.flink) {
    throw checkFailure({
      summary: `Session cluster "${spec.cluster}" does not answer.`,
      next: "Check that this user may reach its pods.",
    });
  }
  // A standby sends a job's jars to the leader's host name, which no other pod can resolve.
  const leader = await leaderAmong(
    clients.kubernetes,
    target,
    ofComponent(observation.pods, "jobmanager").filter(isReady),
  );
  const { jobManager } = observation.flink;
  return clients.flink({ ...jobManager, pod: leader?.metadata?.name ?? jobManager.pod });
}

/** What a session job takes over from its cluster. Anything else has all of its configuration in its spec. */
export async function inheritedConfiguration(clients: Clients, spec: Spec): Promise<Configuration | undefined> {
  return spec.kind === "sessionJob" ? (await sessionJobManager(clients, spec)).configuration() : undefined;
}
