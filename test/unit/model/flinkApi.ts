// Flink's REST API on one JobManager, as one run sees it.
import { ApiError } from "../../../sdk/clients/errors";
import { FlinkError } from "../../../sdk/clients/flink";
import type { SavepointRequest, Submission } from "../../../sdk/clients/flinkTypes";
import type { PodPort } from "../../../sdk/clients/tunnel";
import { HOLD_THREAD } from "../../../sdk/render/hold";
import type { FlinkCluster } from "./flink";
import type { Run } from "./run";
import { rehearsalReportOf } from "./shortLivedPods";
import { programIn } from "./storage";

const NO_ANSWER = new ApiError(0, "no answer");
const runsThatLostAReply = new WeakSet<Run>();

const configurations = new Map<string, object>();

function configurationOf({ directory, universe: { setup } }: FlinkCluster) {
  const key = `${directory} ${setup.hasHighAvailability}`;
  if (configurations.has(key)) return configurations.get(key);
  const ha = { "high-availability.type": "kubernetes", "high-availability.storageDir": `${directory}/ha` };
  const directories = {
    "state.checkpoints.dir": `${directory}/checkpoints`,
    "state.savepoints.dir": `${directory}/savepoints`,
  };
  configurations.set(key, {
    ...directories,
    "execution.checkpointing.interval": "1 min",
    ...(setup.hasHighAvailability && ha),
  });
  return configurations.get(key);
}

export class ModelFlink {
  protected readonly cluster: FlinkCluster;
  /** An upload does not outlive the JobManager that it was sent to, and nor does a request. */
  private readonly jobs: FlinkCluster["jobs"];

  constructor(
    protected readonly pulumi: Run,
    private readonly jobManager: PodPort,
  ) {
    this.cluster = pulumi.universe.cluster(jobManager.pod);
    this.jobs = this.cluster.jobs;
  }

  private get answers(): boolean {
    return this.jobs !== undefined && this.jobs === this.cluster.jobs;
  }

  async configuration() {
    if (!this.answers || this.pulumi.failureOfRead("flink")) throw NO_ANSWER;
    return configurationOf(this.cluster);
  }

  async threadNames() {
    if (!this.answers || this.pulumi.failureOfRead("flink")) throw NO_ANSWER;
    return [...this.jobs!.values()].some(({ state }) => state === "INITIALIZING") ? [HOLD_THREAD] : [];
  }

  stopWithSavepoint(jobId: string, request: SavepointRequest) {
    return this.pulumi.step("stop with a savepoint", () => this.cluster.jobs?.get(jobId)?.stopWithSavepoint(request));
  }

  cancel(jobId: string) {
    return this.pulumi.step("cancel", () => this.cluster.jobs?.get(jobId)?.cancel());
  }

  private job(jobId: string) {
    const status = this.answers ? this.pulumi.failureOfRead("flink") : 503;
    if (status) throw new ApiError(status, `HTTP ${status}`);
    return this.cluster.jobs?.get(jobId);
  }

  async hasRecordsEverywhere(jobId: string) {
    return this.job(jobId)?.isBroken === false;
  }

  async hasReadNothing(jobId: string) {
    return this.job(jobId)?.isBroken === true;
  }

  async takesCheckpoints() {
    return true;
  }

  async triggerCheckpoint(jobId: string, triggerId: string) {
    await this.pulumi.step("trigger a checkpoint", () => this.job(jobId)?.triggerCheckpoint(triggerId));
    return true;
  }

  async checkpointProgress(jobId: string, triggerId: string) {
    return this.job(jobId)?.triggers.get(triggerId) ?? { status: "unknown" };
  }

  async upload() {
    if (!this.answers) throw NO_ANSWER;
    return "job.jar";
  }

  async deleteJar() {}

  async plan(_jarId: string, { programArgsList: [request] }: Submission) {
    const { entryClass } = JSON.parse(atob(request));
    await this.pulumi.step(`rehearse ${entryClass}`, () => undefined);
    if (!this.answers) throw NO_ANSWER;
    throw new FlinkError(
      500,
      `A rehearsal has ended, with the report ${btoa(rehearsalReportOf(entryClass))}`,
      this.jobManager,
    );
  }

  run(_jarId: string, { jobId, entryClass = "", savepointPath }: Submission): Promise<void> {
    const graph = { jobId, ...programIn(entryClass), restoreFrom: savepointPath };
    const arrive = () => (this.answers ? this.cluster.submit(graph) : undefined);
    const answer = () => {
      const { lostReply } = this.pulumi.faults;
      if (!lostReply || runsThatLostAReply.has(this.pulumi)) return arrive();
      runsThatLostAReply.add(this.pulumi);
      if (lostReply === "arrived") arrive();
      if (lostReply.startsWith("arrives-"))
        this.cluster.universe.delayed.push({ ticksLeft: lostReply === "arrives-late" ? 6 : 20, arrive });
      return undefined;
    };
    return this.pulumi.step(`submit ${graph.version} as ${jobId.slice(6, 12)}`, answer).then((reply) => {
      if (!reply) throw NO_ANSWER;
      if (reply.refusal) throw new FlinkError(500, reply.refusal, this.jobManager);
    });
  }
}
