// The only code that watches or polls. Everything that waits does so by reading observations from here.
import type { CoreV1Event, KubernetesObject, V1Deployment, V1Pod } from "@kubernetes/client-node";
import { setTimeout as sleep } from "node:timers/promises";
import { ApiError, messageOf } from "../clients/errors";
import { isFullyRunning } from "../clients/flinkTypes";
import { TYPES, type Kubernetes, type Scope } from "../clients/kubernetes";
import { POD_TYPES } from "../render/objects";
import { keyOf, type ClusterTarget } from "../spec/types";
import { FlinkProbe, type Question } from "./flinkProbe";
import { leaseInformer, type Informer } from "./informer";
import { LogProbe } from "./logProbe";
import { isReady, ofComponent, type Observation, type OperatorResource } from "./observation";
import { intervalAfter } from "./pace";
import { objectsOfCluster } from "./podsOfCluster";
import { SecretProbe } from "./secretProbe";

export const FLINK_LABELS = `type in (${Object.values(POD_TYPES).join(",")})`;

type Objects = Omit<Observation, "now" | "logs">;

export class Observer {
  private readonly releases: (() => void)[] = [];
  private readonly pods: Informer<V1Pod>;
  private readonly deployments: Informer<V1Deployment>;
  private readonly events: Informer<CoreV1Event>;
  private readonly clusters?: Informer<OperatorResource>;
  private readonly sessionJobs?: Informer<OperatorResource>;
  private readonly flink: FlinkProbe;
  private readonly logs: LogProbe;
  private readonly secrets: SecretProbe;
  private lastAt = 0;
  private asked?: { question: string; since: number };

  constructor(
    kubernetes: Kubernetes,
    private readonly target: ClusterTarget,
  ) {
    const lease = <T extends KubernetesObject>(type: Scope["type"], labelSelector?: string): Informer<T> => {
      const held = leaseInformer<T>(kubernetes, { type, namespace: target.namespace, labelSelector });
      this.releases.push(() => held.release());
      return held.informer;
    };
    this.pods = lease(TYPES.pod, FLINK_LABELS);
    this.deployments = lease(TYPES.deployment, FLINK_LABELS);
    this.events = lease(TYPES.event);
    if (target.managedBy === "operator") {
      this.clusters = lease(TYPES.flinkDeployment);
      if (target.kind === "sessionJob") this.sessionJobs = lease(TYPES.flinkSessionJob);
    }
    this.flink = new FlinkProbe(kubernetes);
    this.logs = new LogProbe(kubernetes);
    this.secrets = new SecretProbe(kubernetes, target);
  }

  close(): void {
    for (const release of this.releases.splice(0)) release();
  }

  private async pause(question: string, dueAt: number): Promise<void> {
    if (this.asked?.question !== question) this.asked = { question, since: Date.now() };
    const next = Math.min(dueAt, this.lastAt + intervalAfter(Date.now() - this.asked.since));
    await sleep(Math.max(0, next - Date.now()));
    this.lastAt = Date.now();
  }

  /**
   * The present state. Called in a loop, it paces that loop, but pauses no longer than until `dueAt`.
   * With `question: false`, Flink is not asked.
   */
  async observe(question: Question | false = {}, dueAt = Infinity): Promise<Observation> {
    await this.pause(JSON.stringify(question), dueAt);
    const objects = await this.objects();
    const answer = question && !objects.apiProblem ? await this.askFlink(objects, question) : {};

    const job = answer.flink?.job;
    const isRunning = job !== undefined && isFullyRunning(job);
    const isHeld = this.target.clusterId !== undefined && job !== undefined;
    const lacksTaskManagers = job?.state === "RUNNING" && !ofComponent(objects.pods, "taskmanager").some(isReady);
    // Only the JobManager's log has the traceback of a Python script.
    const needsLog = isHeld || lacksTaskManagers || job?.state === "FAILED";
    const logs = isRunning || objects.apiProblem ? {} : await this.logs.read(objects.pods, needsLog);
    const observation = { ...objects, ...answer, logs, now: Date.now() };
    return { ...observation, secrets: await this.secrets.secretsFor(observation) };
  }

  private async objects(): Promise<Objects> {
    // Events only add detail, so a user who may not list them loses no more than that.
    const needed = [this.pods, this.deployments, this.clusters, this.sessionJobs].flatMap((informer) => informer ?? []);
    await Promise.all([...needed, this.events].map(({ started }) => started));
    const problem = needed.find((informer) => informer.problem)?.problem;

    const { name, cluster } = this.target;
    const flinkDeployment = this.clusters?.items().find(({ metadata }) => metadata?.name === cluster);
    return {
      apiProblem: problem && { status: problem.status, message: problem.message },
      ...objectsOfCluster(this.target, this.pods.items(), this.deployments.items()),
      events: this.events
        .items()
        .filter(({ involvedObject }) => [name, cluster].some((own) => involvedObject.name?.startsWith(own))),
      resource: this.sessionJobs
        ? this.sessionJobs.items().find(({ metadata }) => metadata?.name === name)
        : flinkDeployment,
      clusterResource: this.sessionJobs && flinkDeployment,
    };
  }

  private async askFlink(
    { pods, resource }: Pick<Observation, "pods" | "resource">,
    question: Question,
  ): Promise<Pick<Observation, "flink" | "flinkProblem">> {
    const jobId = question.jobId ?? resource?.status?.jobStatus?.jobId;
    const refusedName = this.sessionJobs && /Failed to execute job '(.*?)'\./.exec(resource?.status?.error ?? "")?.[1];
    let flinkProblem: Observation["flinkProblem"];
    // A standby JobManager answers too, by asking the leader.
    for (const pod of ofComponent(pods, "jobmanager").filter(isReady)) {
      try {
        return { flink: await this.flink.ask(pod, { ...question, jobId, refusedName }) };
      } catch (error) {
        flinkProblem = {
          status: error instanceof ApiError ? error.status : 0,
          message: messageOf(error).split("\n")[0] ?? "",
        };
      }
    }
    return { flinkProblem };
  }
}

/** One observer for each target that is asked about, until `close`. */
export class Observers {
  private readonly byTarget = new Map<string, Observer>();

  constructor(private readonly kubernetes: Kubernetes) {}

  observe(target: ClusterTarget, question: Question | false, dueAt?: number): Promise<Observation> {
    const key = `${keyOf(target)} ${target.clusterId}`;
    const observer = this.byTarget.get(key) ?? new Observer(this.kubernetes, target);
    this.byTarget.set(key, observer);
    return observer.observe(question, dueAt);
  }

  close(): void {
    for (const observer of this.byTarget.values()) observer.close();
  }
}
