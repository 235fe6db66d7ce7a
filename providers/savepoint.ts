// Takes one savepoint of a running job. Deleting the resource leaves the savepoint.
import type { dynamic } from "@pulumi/pulumi";
import { Flink } from "../sdk/clients/flink";
import { isFullyRunning } from "../sdk/clients/flinkTypes";
import { digest } from "../sdk/spec/digest";
import type { Target } from "../sdk/spec/types";
import { formatDuration } from "../sdk/spec/units";
import { waitOptionsOf } from "../sdk/spec/wait";
import { rootCause } from "../sdk/status/javaErrors";
import { savepointsIn } from "../sdk/storage/layout";
import type { ClusterWorld } from "../sdk/lifecycle/clusterWorld";
import { Failure } from "../sdk/status/failure";
import { goalOf } from "../sdk/machine/goal";
import { operate, type CommonProps } from "./operation";

export interface SavepointInputs extends CommonProps {
  place: Target;
  timeout?: string;
  /** A fingerprint of the values whose change takes a new savepoint. */
  retakeOn: string;
}

export type SavepointOutputs = Pick<SavepointInputs, "format" | "retakeOn"> & { path: string };

async function takeSavepoint(
  world: ClusterWorld,
  { place, timeout, format, retakeOn }: SavepointInputs,
): Promise<SavepointOutputs> {
  const launch = (await world.readRecord(place))?.launch;
  const { timeoutMs } = waitOptionsOf({ wait: { timeout } });
  const triggerId = world.newId();
  const directory = launch && savepointsIn(launch.locations);
  if (!launch || !directory)
    throw new Failure({ summary: `"${place.name}" has no directory for savepoints.`, next: "Add storage." });

  for (const since = world.now(); world.now() - since < timeoutMs;) {
    const { flink, secrets } = await world.observe(launch.place, { jobId: goalOf(launch).jobId, triggerId });
    const progress = flink?.savepoint;
    if (progress?.status === "done") {
      world.report.info(`Savepoint: ${progress.path}`);
      return { format, retakeOn, path: progress.path };
    }
    if (progress?.status === "failed") {
      throw new Failure({
        summary: "The savepoint failed. The job runs on.",
        details: rootCause(progress.stackTrace, secrets),
        next: "Correct the cause, and run this again.",
      });
    }
    if (progress?.status === "in-progress") continue;
    if (!flink?.job || !isFullyRunning(flink.job)) {
      throw new Failure({
        summary: `"${place.name}" is not running, so it cannot take a savepoint.`,
        next: "A suspended job's savepoint is its lastSavepoint output.",
      });
    }
    world.report.progress("taking a savepoint");
    const request = { triggerId, directory, format: launch.savepointFormat };
    await new Flink(world.kubernetes, flink.jobManager).takeSavepoint(flink.job.jid, request);
  }
  throw new Failure({
    summary: `The savepoint has not completed in ${formatDuration(timeoutMs)}.`,
    next: "Raise timeout.",
  });
}

export const savepointProvider = {
  diff: (_id: string, olds: SavepointOutputs, news: SavepointInputs): Promise<dynamic.DiffResult> =>
    Promise.resolve({ changes: digest(olds.retakeOn) !== digest(news.retakeOn) }),

  create: (inputs: SavepointInputs): Promise<dynamic.CreateResult<SavepointOutputs>> =>
    operate(inputs, async (world) => ({ id: world.newId(), outs: await takeSavepoint(world, inputs) })),

  update: (
    _id: string,
    _olds: SavepointOutputs,
    news: SavepointInputs,
  ): Promise<dynamic.UpdateResult<SavepointOutputs>> =>
    operate(news, async (world) => ({ outs: await takeSavepoint(world, news) })),
};
