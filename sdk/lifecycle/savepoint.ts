// Takes one savepoint of a job that runs on. The record does not change.
import { isFullyRunning } from "../clients/flinkTypes";
import { goalOf } from "../machine/goal";
import { liveOf } from "../record/progress";
import type { Target } from "../spec/types";
import { formatDuration } from "../spec/units";
import type { Clients } from "../status/clients";
import { Failure } from "../status/failure";
import { rootCause } from "../status/javaErrors";
import { observeReliably } from "../status/wait";
import { savepointsIn } from "../storage/layout";
import { contextOf } from "./context";

/** Returns the savepoint's path. */
export async function takeSavepoint(clients: Clients, target: Target, timeoutMs: number): Promise<string> {
  const record = await contextOf(clients).records.read(target);
  const live = record && liveOf(record);
  const directory = live && savepointsIn(live.launch.locations);
  if (!live || !directory)
    throw new Failure({ summary: `"${target.name}" has no directory for savepoints.`, next: "Add storage." });

  const triggerId = clients.newId();
  const startedAt = clients.now();
  while (clients.now() - startedAt < timeoutMs) {
    const { flink, secrets } = await observeReliably(clients, live.launch.target, {
      jobId: goalOf(live).jobId,
      triggerId,
    });
    const savepoint = flink?.savepoint;
    if (savepoint?.status === "done") {
      clients.report.info(`Savepoint: ${savepoint.path}`);
      return savepoint.path;
    }
    if (savepoint?.status === "failed") {
      throw new Failure({
        summary: "The savepoint failed. The job runs on.",
        details: rootCause(savepoint.stackTrace, secrets),
        next: "Correct the cause, and run this again.",
      });
    }
    if (savepoint?.status === "in-progress") continue;
    if (!flink?.job || !isFullyRunning(flink.job)) {
      throw new Failure({
        summary: `"${target.name}" is not running, so it cannot take a savepoint.`,
        next: "A suspended job's savepoint is its lastSavepoint output.",
      });
    }
    clients.report.progress("taking a savepoint");
    const request = { triggerId, directory, format: live.launch.savepointFormat };
    await clients.flink(flink.jobManager).takeSavepoint(flink.job.jid, request);
  }
  throw new Failure({
    summary: `The savepoint has not completed in ${formatDuration(timeoutMs)}.`,
    next: "Raise timeout.",
  });
}
