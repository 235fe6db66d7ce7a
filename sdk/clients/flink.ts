// Flink's REST API, on one JobManager pod. An uploaded jar stays on that pod's disk, so a Service would not do.
import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { Readable } from "node:stream";
import type { SavepointFormat } from "../spec/stateDefaults";
import { valueAt } from "../spec/tree";
import { parseJson } from "./errors";
import type {
  CheckpointProgress,
  Checkpoints,
  CheckpointSettings,
  ClusterOverview,
  JobException,
  JobOverview,
  SavepointProgress,
  SavepointRequest,
  Submission,
} from "./flinkTypes";
import type { Kubernetes } from "./kubernetes";
import { FlinkMetrics } from "./flinkMetrics";
import { requestFromPod } from "./routes";
import type { HttpRequest, PodPort } from "./tunnel";

/** Flink's own refusal. The message is often a Java stack trace, and may quote a secret: see `secretsBehind`. */
export class FlinkError extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly jobManager: PodPort,
  ) {
    super(message);
  }
}

const READ_TIMEOUT_MS = 5000;
const WRITE_TIMEOUT_MS = 30_000;
/** Flink answers a submission only when `main()` has run. */
const SUBMIT_TIMEOUT_MS = 300_000;

interface SavepointAnswer {
  status: { id: string };
  operation?: { location?: string; "failure-cause"?: { "stack-trace": string } };
}

interface CheckpointAnswer {
  status: { id: string };
  operation?: { failureCause?: { "stack-trace": string } };
}

/** Flink gives a job without periodic checkpoints the longest interval there is. */
const NO_INTERVAL_MS = 2 ** 62;

export class Flink {
  constructor(
    private readonly kubernetes: Kubernetes,
    private readonly target: PodPort,
  ) {}

  private async request<T>(request: HttpRequest): Promise<T> {
    const { status, body } = await requestFromPod(this.kubernetes, this.target, request);
    const json = parseJson(body);
    if (status < 300) return json as T;
    const errors = valueAt(json, ["errors"]);
    throw new FlinkError(status, Array.isArray(errors) ? errors.join("\n") : `HTTP ${status}`, this.target);
  }

  private get<T>(path: string): Promise<T> {
    return this.request({ method: "GET", path, timeoutMs: READ_TIMEOUT_MS });
  }

  private async getUnlessAbsent<T>(path: string): Promise<T | undefined> {
    try {
      return await this.get<T>(path);
    } catch (error) {
      if (error instanceof FlinkError && error.status === 404) return undefined;
      throw error;
    }
  }

  private post<T>(path: string, json: object, timeoutMs = WRITE_TIMEOUT_MS): Promise<T> {
    const bytes = Buffer.from(JSON.stringify(json));
    const headers = { "content-type": "application/json", "content-length": bytes.length };
    return this.request({ method: "POST", path, headers, body: () => Readable.from([bytes]), timeoutMs });
  }

  /** Unlike the answers about one job, this one is not cached for three seconds. */
  async jobs(): Promise<JobOverview[]> {
    return (await this.get<{ jobs: JobOverview[] }>("/jobs/overview")).jobs;
  }

  overview(): Promise<ClusterOverview> {
    return this.get("/overview");
  }

  /** For how long Flink repeats an answer about one job. */
  async cacheTimeMs(): Promise<number> {
    return (await this.get<{ "refresh-interval": number }>("/config"))["refresh-interval"];
  }

  async configuration(): Promise<Record<string, string>> {
    const entries = await this.get<{ key: string; value: string }[]>("/jobmanager/config");
    return Object.fromEntries(entries.map(({ key, value }) => [key, value]));
  }

  /** The JobManager's. */
  async threadNames(): Promise<string[]> {
    const { threadInfos } = await this.get<{ threadInfos: { threadName: string }[] }>("/jobmanager/thread-dump");
    return threadInfos.map(({ threadName }) => threadName);
  }

  /** Newest first. */
  async exceptions(jobId: string): Promise<JobException[]> {
    const answer = await this.getUnlessAbsent<{ exceptionHistory?: { entries: JobException[] } }>(
      `/jobs/${jobId}/exceptions`,
    );
    return answer?.exceptionHistory?.entries ?? [];
  }

  /** Absent if the job takes no checkpoints, or has not been set up yet. */
  async checkpoints(jobId: string): Promise<Checkpoints | undefined> {
    type Entry = NonNullable<Checkpoints["pendingSavepoint"]> & { status: string; is_savepoint: boolean };
    const answer = await this.getUnlessAbsent<{ latest: Checkpoints; history?: Entry[] }>(`/jobs/${jobId}/checkpoints`);
    const pendingSavepoint = answer?.history?.find((one) => one.is_savepoint && one.status === "IN_PROGRESS");
    return answer && { ...answer.latest, pendingSavepoint };
  }

  /** "STREAMING" or "BATCH". */
  async jobType(jobId: string): Promise<string | undefined> {
    return (await this.getUnlessAbsent<{ plan?: { type?: string } }>(`/jobs/${jobId}/plan`))?.plan?.type;
  }

  /** ForSt cannot write the canonical format. Only Flink knows the backend, as a job's code may choose it. */
  private async formatType(jobId: string, format: SavepointFormat | undefined): Promise<string> {
    if (format) return format.toUpperCase();
    const answer = await this.getUnlessAbsent<{ state_backend?: string }>(`/jobs/${jobId}/checkpoints/config`);
    return /forst/i.test(answer?.state_backend ?? "") ? "NATIVE" : "CANONICAL";
  }

  /** Repeating a trigger id starts nothing new. */
  async stopWithSavepoint(jobId: string, { triggerId, directory, format }: SavepointRequest): Promise<void> {
    const formatType = await this.formatType(jobId, format);
    await this.post(`/jobs/${jobId}/stop`, { triggerId, targetDirectory: directory, formatType, drain: false });
  }

  async takeSavepoint(jobId: string, { triggerId, directory, format }: SavepointRequest): Promise<void> {
    const formatType = await this.formatType(jobId, format);
    await this.post(`/jobs/${jobId}/savepoints`, {
      triggerId,
      "target-directory": directory,
      formatType,
      "cancel-job": false,
    });
  }

  async savepointProgress(jobId: string, triggerId: string): Promise<SavepointProgress> {
    const answer = await this.getUnlessAbsent<SavepointAnswer>(`/jobs/${jobId}/savepoints/${triggerId}`);
    if (answer?.status.id !== "COMPLETED") return { status: answer ? "in-progress" : "unknown" };
    const path = answer.operation?.location;
    return path
      ? { status: "done", path }
      : { status: "failed", stackTrace: answer.operation?.["failure-cause"]?.["stack-trace"] ?? "" };
  }

  /** Whether every part of the job has read or written a record. A job whose operators are all chained never shows one. */
  async hasRecordsEverywhere(jobId: string): Promise<boolean> {
    type Vertex = { metrics: Record<"read-records" | "write-records", number> };
    const { vertices = [] } = (await this.getUnlessAbsent<{ vertices?: Vertex[] }>(`/jobs/${jobId}`)) ?? {};
    return (
      vertices.length > 0 && vertices.every(({ metrics }) => metrics["read-records"] + metrics["write-records"] > 0)
    );
  }

  metrics(jobId: string): FlinkMetrics {
    return new FlinkMetrics((path) => this.get(path), jobId);
  }

  /** True only if Flink's metrics show it. That can take as long as Flink leaves between two fetches of them. */
  hasReadNothing(jobId: string): Promise<boolean> {
    return this.metrics(jobId).hasReadNothing();
  }

  /** Absent if the job takes no periodic checkpoints. */
  async checkpointSettings(jobId: string): Promise<CheckpointSettings | undefined> {
    const answer = await this.getUnlessAbsent<CheckpointSettings>(`/jobs/${jobId}/checkpoints/config`);
    return answer && answer.interval < NO_INTERVAL_MS ? answer : undefined;
  }

  async takesCheckpoints(jobId: string): Promise<boolean> {
    return (await this.checkpointSettings(jobId)) !== undefined;
  }

  /** Returns false before Flink 1.17, which has no such request. */
  async triggerCheckpoint(jobId: string, triggerId: string): Promise<boolean> {
    try {
      await this.post(`/jobs/${jobId}/checkpoints`, { triggerId });
      return true;
    } catch (error) {
      if (error instanceof FlinkError && error.status === 404) return false;
      throw error;
    }
  }

  async checkpointProgress(jobId: string, triggerId: string): Promise<CheckpointProgress> {
    const answer = await this.getUnlessAbsent<CheckpointAnswer>(`/jobs/${jobId}/checkpoints/${triggerId}`);
    if (answer?.status.id !== "COMPLETED") return { status: answer ? "in-progress" : "unknown" };
    const stackTrace = answer.operation?.failureCause?.["stack-trace"];
    return stackTrace === undefined ? { status: "done" } : { status: "failed", stackTrace };
  }

  async cancel(jobId: string): Promise<void> {
    await this.request({ method: "PATCH", path: `/jobs/${jobId}?mode=cancel`, timeoutMs: WRITE_TIMEOUT_MS });
  }

  /** Streams the file, and returns the id of the jar. */
  async upload(file: string, onProgress: (sent: number, size: number) => void): Promise<string> {
    const { size } = await stat(file);
    const boundary = randomUUID();
    const head = `--${boundary}\r\nContent-Disposition: form-data; name="jarfile"; filename="job.jar"\r\nContent-Type: application/x-java-archive\r\n\r\n`;
    const tail = `\r\n--${boundary}--\r\n`;
    async function* parts(): AsyncGenerator<Buffer> {
      yield Buffer.from(head);
      const stream = createReadStream(file, { highWaterMark: 2 ** 18 });
      for await (const chunk of stream) {
        yield chunk as Buffer;
        onProgress(stream.bytesRead, size);
      }
      yield Buffer.from(tail);
    }
    const { filename } = await this.request<{ filename: string }>({
      method: "POST",
      path: "/jars/upload",
      headers: {
        "content-type": `multipart/form-data; boundary=${boundary}`,
        "content-length": head.length + size + tail.length,
      },
      body: () => Readable.from(parts(), { objectMode: false }),
      timeoutMs: WRITE_TIMEOUT_MS,
    });
    return filename.slice(filename.lastIndexOf("/") + 1);
  }

  async run(jarId: string, submission: Submission): Promise<void> {
    await this.post(`/jars/${jarId}/run`, submission, SUBMIT_TIMEOUT_MS);
  }

  /** Calls `main()` up to where it would start a job. */
  async plan(jarId: string, program: Pick<Submission, "entryClass" | "programArgsList">): Promise<void> {
    await this.post(`/jars/${jarId}/plan`, program, SUBMIT_TIMEOUT_MS);
  }

  async deleteJar(jarId: string): Promise<void> {
    await this.request({ method: "DELETE", path: `/jars/${jarId}`, timeoutMs: WRITE_TIMEOUT_MS });
  }
}

/** The requests that change something, the configuration, and what a proof asks. All else is read through an observation. */
export type FlinkApi = Pick<
  Flink,
  | "configuration"
  | "threadNames"
  | "stopWithSavepoint"
  | "takeSavepoint"
  | "cancel"
  | "upload"
  | "run"
  | "plan"
  | "deleteJar"
  | "hasRecordsEverywhere"
  | "hasReadNothing"
  | "takesCheckpoints"
  | "triggerCheckpoint"
  | "checkpointProgress"
>;
