// One Kubernetes namespace with Flink in it. Time passes only in ticks, so every run can be repeated exactly.
import type { V1ConfigMap, V1Deployment, V1Pod } from "@kubernetes/client-node";
import type { ClusterTarget, Manager, UpgradeMode } from "../../../sdk/spec/types";
import type { Question } from "../../../sdk/status/flinkProbe";
import type { FlinkView, Observation } from "../../../sdk/status/observation";
import { HANDOVER_ANNOTATION } from "../../../sdk/render/hold";
import { CLUSTER_ID_LABEL, POD_TYPES } from "../../../sdk/render/objects";
import { FlinkCluster, HaData } from "./flink";
import type { Job } from "./job";
import type { OperatorsResource } from "./operator";
import { Oracle } from "./oracle";
import type { JobName, Storage } from "./storage";
import { WarmObjects } from "./warm";

/** What stays the same through a sequence. */
export interface Setup {
  kind: "application" | "sessionJob";
  managedBy: Manager;
  upgradeMode: UpgradeMode;
  hasHighAvailability: boolean;
  isBatch: boolean;
  /** Whose is the other job on a session job's cluster. */
  neighbour?: "same-stack" | "other-stack";
  /** Whether the custom resources were first applied by hand, so that the stack adopts them. */
  isAppliedByHand?: boolean;
  /** Whether the program leaves `wait.stableFor` out. */
  proves?: boolean;
  /** Whether the program begins with the warm strategy. */
  isWarm?: boolean;
  /** Whose JobManager an accident hits while there are two clusters. By default it hits both. */
  loses?: "running" | "held";
  rollsBack?: boolean;
  /** Whether the program has `savepoints: { keep: 1 }`. */
  keepsOne?: boolean;
  ticksPerCheckpoint: number;
  ticksPerOperatorPass: number;
}

const TICK_MS = 3000;
const SETTLE_TICKS = 12;
const CRASHED = { name: "flink-main-container", restartCount: 3, state: { terminated: { exitCode: 1 } } };

function podOf({ name, app, id, handover, jobs, isCrashing }: FlinkCluster): V1Pod {
  const labels = { app, component: "jobmanager", ...(id !== app && { [CLUSTER_ID_LABEL]: id }) };
  return {
    metadata: { name, labels, annotations: handover ? { [HANDOVER_ANNOTATION]: handover } : undefined },
    status: {
      conditions: [{ type: "Ready", status: jobs ? "True" : "False" }],
      containerStatuses: isCrashing ? [{ ...CRASHED, image: "", imageID: "", ready: false }] : [],
    },
  };
}

export function deploymentOf({ name, deployment, generation, isPaused }: FlinkCluster): V1Deployment | undefined {
  if (!deployment) return undefined;
  const { manifest, replicas } = deployment;
  return {
    kind: "Deployment",
    metadata: {
      name,
      namespace: "default",
      labels: { component: "jobmanager", type: POD_TYPES.native },
      resourceVersion: String(generation),
    },
    spec: { replicas, paused: isPaused, selector: {}, template: manifest?.spec?.template ?? {} },
  };
}

function flinkViewOf({ name, jobs }: FlinkCluster, jobId = "", triggerId?: string): FlinkView | undefined {
  if (!jobs) return undefined;
  const job = jobs.get(jobId);
  const { exceptions = [], checkpoints, isFinal = false } = job?.details() ?? {};
  return {
    jobManager: { namespace: "default", pod: name, port: 8081 },
    jobs: [...jobs.values()].map((one) => one.overview()),
    job: job?.overview(),
    cluster: { taskmanagers: 1, "slots-total": 1, "slots-available": 1 },
    savepoint: job && triggerId ? (job.triggers.get(triggerId) ?? { status: "unknown" }) : undefined,
    exceptions,
    checkpoints,
    isFinal,
  };
}

export class Universe {
  now = 0;
  resourcesCreated = 0;
  savepointsFail = false;
  afterSavepoint?: () => void;
  readonly log: string[] = [];
  readonly violations: string[] = [];
  readonly oracles: Record<JobName, Oracle>;
  readonly storage: Storage = new Map();
  /** The storage's other files, with their times. */
  readonly files = new Map<string, number>();
  /** By name. */
  readonly secrets = new Map<string, object>();
  readonly records = new Map<string, V1ConfigMap>();
  readonly shortLivedPods = new Map<string, V1Pod>();
  readonly resources = new Map<string, OperatorsResource>();
  readonly clusters = new Map<string, FlinkCluster>();
  readonly warm = new WarmObjects(this);
  private readonly haDataById = new Map<string, HaData>();
  /** What is still on its way, such as a submission that timed out. */
  delayed: { ticksLeft: number; arrive: () => void }[] = [];
  private ids = 0;
  private writes = 0;

  /** Without `isTraced`, the log leaves out what takes long to describe. */
  constructor(
    readonly setup: Setup,
    readonly isTraced: boolean,
  ) {
    const main = new Oracle(this, "the job", setup.upgradeMode === "stateless");
    this.oracles = { main, neighbour: new Oracle(this, "the neighbour", false) };
  }

  say(line: string): void {
    this.log.push(`    ${line}`);
  }

  violated(promise: string): void {
    this.say(`VIOLATED: ${promise}`);
    this.violations.push(promise);
  }

  /** Its first five and six digits are unique too, as names are made from them. */
  newId(): string {
    return (++this.ids).toString(16).padStart(5, "0").padEnd(32, "f");
  }

  storageTime(): number {
    return ++this.writes;
  }

  haData(clusterId: string): HaData {
    const data = this.haDataById.get(clusterId) ?? new HaData();
    this.haDataById.set(clusterId, data);
    return data;
  }

  cluster(name: string, app = name): FlinkCluster {
    const cluster = this.clusters.get(name) ?? new FlinkCluster(name, this, app);
    this.clusters.set(name, cluster);
    return cluster;
  }

  /** Those that have not ended. */
  jobs(name: JobName): Job[] {
    const active: Job[] = [];
    for (const { jobs } of this.clusters.values())
      for (const job of jobs?.values() ?? []) if (job.graph.job === name && !job.hasEnded) active.push(job);
    return active;
  }

  private countCopies(name: JobName): void {
    const jobs = this.jobs(name);
    if (jobs.length < 2) return;
    const count = jobs.filter(({ state }) => state === "RUNNING" || state === "RESTARTING").length;
    if (count > 1) this.violated(`${count} copies ran at once`);
  }

  tick(): void {
    this.now += TICK_MS;
    for (const event of this.delayed) if (--event.ticksLeft === 0) event.arrive();
    this.warm.tick();
    for (const cluster of this.clusters.values()) cluster.tick();
    if ((this.now / TICK_MS) % this.setup.ticksPerOperatorPass === 0)
      for (const resource of this.resources.values()) resource.pass();
    this.countCopies("main");
    if (this.setup.neighbour) this.countCopies("neighbour");
  }

  /** Lets whatever is under way come to its end. */
  settle(): void {
    for (let tick = 0; tick < SETTLE_TICKS; tick++) this.tick();
  }

  /** What the observer would see. */
  observe(target: ClusterTarget, question: Question | false): Observation {
    const shortLived = this.shortLivedPods.get(target.name);
    if (shortLived) return { now: this.now, deployments: [], pods: [shortLived], events: [], logs: {} };
    const ofDeployment = this.cluster(target.cluster);
    const ofApp = [...this.clusters.values()].filter(({ app, hasPods }) => app === target.cluster && hasPods);
    const clusterId = target.clusterId ?? ofDeployment.id;
    const cluster = ofApp.find(({ id }) => id === clusterId);
    const isOperators = target.managedBy === "operator";
    const own = isOperators ? this.resources.get(target.name) : undefined;
    const resource = own?.view();
    const deployment = ofDeployment.id === clusterId ? deploymentOf(ofDeployment) : undefined;
    return {
      now: this.now,
      deployments: deployment ? [deployment] : [],
      pods: ofApp.filter(({ id }) => id === clusterId).map(podOf),
      otherPods: ofApp.filter(({ id }) => id !== clusterId).map(podOf),
      events: own?.events() ?? [],
      logs: {},
      resource,
      clusterResource:
        isOperators && target.kind === "sessionJob" ? this.resources.get(target.cluster)?.view() : undefined,
      flink:
        question && cluster
          ? flinkViewOf(cluster, question.jobId ?? resource?.status?.jobStatus?.jobId, question.triggerId)
          : undefined,
    };
  }
}
