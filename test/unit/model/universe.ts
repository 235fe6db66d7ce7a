// One Kubernetes namespace with Flink in it. Time passes only in ticks, so every run can be repeated exactly.
import type { V1Deployment, V1Pod } from "@kubernetes/client-node";
import { LAUNCH_ANNOTATION } from "../../../sdk/render/objects";
import type { Manager, Target } from "../../../sdk/spec/types";
import type { Question } from "../../../sdk/status/flinkProbe";
import type { FlinkView, Observation } from "../../../sdk/status/observation";
import { FlinkCluster } from "./flink";
import type { Job } from "./job";
import type { OperatorsResource } from "./operator";
import { Oracle } from "./oracle";
import type { Storage } from "./storage";

/** What stays the same through a sequence. */
export interface Setup {
  kind: "application" | "sessionJob";
  managedBy: Manager;
  upgradeMode: "savepoint" | "last-state";
  hasHighAvailability: boolean;
  isBatch: boolean;
  ticksPerCheckpoint: number;
  ticksPerOperatorPass: number;
}

const TICK_MS = 3000;

function podOf({ name, jobs, isCrashing }: FlinkCluster): V1Pod {
  const crashed = { name: "flink-main-container", restartCount: 3, state: { terminated: { exitCode: 1 } } };
  return {
    metadata: { name, labels: { component: "jobmanager" } },
    status: {
      conditions: [{ type: "Ready", status: jobs ? "True" : "False" }],
      containerStatuses: isCrashing ? [{ ...crashed, image: "", imageID: "", ready: false }] : [],
    },
  };
}

function deploymentsOf({ name, deployment }: FlinkCluster): V1Deployment[] {
  if (!deployment) return [];
  const annotations = deployment.launchId ? { [LAUNCH_ANNOTATION]: deployment.launchId } : undefined;
  return [
    {
      kind: "Deployment",
      metadata: { name, labels: { component: "jobmanager" } },
      spec: { replicas: deployment.replicas, selector: {}, template: { metadata: { annotations } } },
    },
  ];
}

function flinkViewOf({ name, jobs }: FlinkCluster, { jobId, triggerId }: Question): FlinkView | undefined {
  if (!jobs) return undefined;
  const job = jobs.get(jobId ?? "");
  return {
    jobManager: { namespace: "default", pod: name, port: 8081 },
    jobs: [...jobs.values()].map((one) => one.overview()),
    job: job?.overview(),
    savepoint: job && triggerId ? (job.triggers.get(triggerId) ?? { status: "unknown" }) : undefined,
    ...(job?.details() ?? { exceptions: [], isFinal: false }),
  };
}

export class Universe {
  now = 0;
  savepointsFail = false;
  readonly log: string[] = [];
  readonly oracle = new Oracle((line) => this.log.push(`    ${line}`));
  readonly storage: Storage = new Map();
  /** As JSON, by the name of their ConfigMap. */
  readonly records = new Map<string, string>();
  readonly resources = new Map<string, OperatorsResource>();
  readonly clusters = new Map<string, FlinkCluster>();
  /** What is still on its way, such as a submission that timed out. */
  delayed: { ticksLeft: number; arrive: () => void }[] = [];
  private ids = 0;

  constructor(readonly setup: Setup) {}

  newId(): string {
    return String(++this.ids).padStart(6, "0").padEnd(32, "f");
  }

  cluster(name: string): FlinkCluster {
    const cluster = this.clusters.get(name) ?? new FlinkCluster(name, this);
    this.clusters.set(name, cluster);
    return cluster;
  }

  jobs(): Job[] {
    return [...this.clusters.values()].flatMap(({ jobs }) => [...(jobs?.values() ?? [])]);
  }

  tick(): void {
    this.now += TICK_MS;
    for (const event of this.delayed) if (--event.ticksLeft === 0) event.arrive();
    for (const cluster of this.clusters.values()) cluster.tick();
    if ((this.now / TICK_MS) % this.setup.ticksPerOperatorPass === 0)
      for (const resource of this.resources.values()) resource.pass();
    this.oracle.copiesRunning(this.jobs().filter(({ state }) => state === "RUNNING" || state === "RESTARTING").length);
  }

  /** What the observer would see. */
  observe(place: Target, question: Question | false): Observation {
    const cluster = this.cluster(place.cluster);
    const own = place.managedBy === "operator" ? this.resources.get(place.name) : undefined;
    const resource = own?.view();
    const jobId = (question && question.jobId) || resource?.status?.jobStatus?.jobId;
    return {
      now: this.now,
      deployments: deploymentsOf(cluster),
      pods: cluster.hasPods ? [podOf(cluster)] : [],
      events: own?.events() ?? [],
      logs: {},
      resource,
      clusterResource: place.kind === "sessionJob" ? this.resources.get(place.cluster)?.view() : undefined,
      flink: question ? flinkViewOf(cluster, { ...question, jobId }) : undefined,
    };
  }
}
