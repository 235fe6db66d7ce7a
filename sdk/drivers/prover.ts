// Asks Flink what the proof of a new version needs to know, and triggers its checkpoint.
import { ApiError, hasStatus } from "../clients/errors";
import { FlinkError, type FlinkApi } from "../clients/flink";
import { hasEnded } from "../clients/flinkTypes";
import type { Clients } from "../status/clients";
import type { Condition } from "../status/condition";
import type { FlinkView, Observation } from "../status/observation";
import {
  judgeProof,
  mayAskAgain,
  needsRecords,
  NOTHING_READ,
  checkpointOutcomeOf,
  type Proof,
  type ProofCheckpoint,
} from "../status/proof";

/** Flink fetches its metrics at most every 10 s, counted from the first request. That one should find records. */
const FIRST_METRICS_MS = 1000;

function unlessOfRequest(error: unknown): undefined {
  if (!(error instanceof FlinkError || error instanceof ApiError)) throw error;
}

function unlessFatal(error: unknown): undefined {
  if (hasStatus(error, 403)) throw error;
  unlessOfRequest(error);
}

export class Prover {
  private proof?: Proof;
  /** Of the last judgement. */
  warning?: string;

  constructor(
    private readonly clients: Clients,
    public deadline: number,
  ) {}

  /** `condition` is the job's without the proof. */
  async judge(condition: Condition, observation: Observation): Promise<Condition> {
    await this.advance(condition, observation);
    const judged = this.proof ? judgeProof(this.proof, condition, observation, this.deadline) : { condition };
    this.warning = judged.warning;
    return judged.condition;
  }

  /** For a job that has passed. A request that fails only leaves this unsaid. */
  async remark({ flink: view }: Observation): Promise<string | undefined> {
    const { proof } = this;
    if (!proof || proof.hasRecords || !view?.job || hasEnded(view.job)) return undefined;
    const flink = this.clients.flink(view.jobManager);
    return (await flink.hasReadNothing(proof.jobId).catch(unlessOfRequest)) ? NOTHING_READ : undefined;
  }

  /** A request that fails is made again with the next observation, so the proof only stands still. */
  private async advance(condition: Condition, observation: Observation): Promise<void> {
    const { flink: view, now } = observation;
    if (!view) return;
    const flink = this.clients.flink(view.jobManager);
    await this.follow(flink, view, observation).catch(unlessFatal);
    const checkpoint = this.proof?.checkpoint;
    const outcome = typeof checkpoint === "object" ? checkpointOutcomeOf(checkpoint, observation).is : undefined;
    if (outcome === "failed" || outcome === "unexplained") return;

    // A batch job takes no checkpoints.
    const job = view.job?.jobType === "BATCH" ? undefined : view.job;
    const streak = condition.status === "ready" ? condition.streak : undefined;
    if (!job || !streak) return;
    if (this.proof?.streak !== streak) this.proof = { streak, jobId: job.jid, since: now };
    const asked = this.proof.checkpoint;
    const isDue =
      !asked || (asked !== "none" && outcome === "void" && mayAskAgain(this.proof, asked, now, this.deadline));
    if (isDue) this.proof = (await this.next(this.proof, flink, view, now).catch(unlessFatal)) ?? this.proof;
  }

  /** A checkpoint that fails restarts the job, so it is asked after whether or not the job still runs. */
  private async follow(flink: FlinkApi, view: FlinkView, observation: Observation): Promise<void> {
    const { proof } = this;
    if (typeof proof?.checkpoint !== "object") return;
    const checkpoint = await withProgress(proof.checkpoint, proof.jobId, flink, view, observation.now);
    this.proof = { ...proof, checkpoint };
  }

  private async next(proof: Proof, flink: FlinkApi, view: FlinkView, now: number): Promise<Proof> {
    const { jobId } = proof;
    if (now - proof.since < FIRST_METRICS_MS) return proof;
    const waitsForRecords = needsRecords(proof, now);
    if (waitsForRecords && !(await flink.hasRecordsEverywhere(jobId))) return proof;
    const hasRecords = proof.hasRecords || waitsForRecords;
    if (!(await flink.takesCheckpoints(jobId))) return { ...proof, hasRecords, checkpoint: "none" };

    const triggerId = this.clients.newId();
    const isTriggered = await flink.triggerCheckpoint(jobId, triggerId);
    const checkpoint: ProofCheckpoint = {
      triggerId: isTriggered ? triggerId : undefined,
      askedAt: now,
      lastId: view.checkpoints?.completed?.id ?? 0,
      lastExceptionAt: view.exceptions[0]?.timestamp ?? 0,
      progress: { status: "in-progress" },
    };
    return { ...proof, hasRecords, firstAskedAt: proof.firstAskedAt ?? now, checkpoint };
  }
}

async function withProgress(
  checkpoint: ProofCheckpoint,
  jobId: string,
  flink: FlinkApi,
  { checkpoints }: FlinkView,
  now: number,
): Promise<ProofCheckpoint> {
  const { triggerId, lastId } = checkpoint;
  if (checkpoint.progress.status !== "in-progress") return checkpoint;
  if (!triggerId)
    return (checkpoints?.completed?.id ?? 0) > lastId ? { ...checkpoint, progress: { status: "done" } } : checkpoint;
  const progress = await flink.checkpointProgress(jobId, triggerId);
  return { ...checkpoint, progress, failedAt: progress.status === "failed" ? now : undefined };
}
