// Gives a held cluster its job's state, and then makes its pods those of the application's Deployments.
// Each step goes by what it finds, so that the next run can carry on from wherever this one is killed.
import type { V1Deployment } from "@kubernetes/client-node";
import { isFullyRunning } from "../clients/flinkTypes";
import { named, TYPES } from "../clients/kubernetes";
import type { WarmLaunch } from "../record/launch";
import { HANDOVER_ANNOTATION, handoverOf } from "../render/hold";
import { ROLES } from "../spec/types";
import type { Clients } from "../status/clients";
import type { Question } from "../status/flinkProbe";
import { isLive, ofComponent, type Observation } from "../status/observation";
import { clusterIdIn } from "../status/podsOfCluster";
import { observeReliably } from "../status/wait";
import type { RefuseIfChanged } from "./driver";
import { deploymentAt, patchMetadata, replicaSetAt } from "./objects";
import { removeClusters } from "./removeClusters";
import { ReplicaSetAdoption } from "./replicaSetAdoption";

/** On a node that both clusters share, the old JVMs' shutdown would make the new job take half as long again to start. */
const HEAD_START_MS = 2500;
/** Now and then the kubelet misses a change of the pod, and would update the file only a minute or more later. */
const REPEAT = { everyMs: 700, forMs: 6000, annotation: "pulumi-flink/handover-time" };

export class Handover {
  private readonly released: { labels: object; annotations: object };

  constructor(
    private readonly clients: Clients,
    private readonly launch: WarmLaunch,
    private readonly refuseIfChanged: RefuseIfChanged,
  ) {
    this.released = { labels: { component: "jobmanager" }, annotations: { [HANDOVER_ANNOTATION]: handoverOf(launch) } };
  }

  /** Returns when the job's tasks were all running, if that was seen. */
  async run(): Promise<number | undefined> {
    const { clients, launch, refuseIfChanged } = this;
    const { target, clusterId } = launch;
    clients.report.progress("handing over to the second cluster");
    await clients.kubernetes.patch(replicaSetAt(target.namespace, clusterId, "jobManager"), {
      spec: { template: { metadata: this.released } },
    });
    await this.releasePods();
    const runningAt = await this.letJobStart();
    // The JobManager's Deployment changes first, so it tells whether this is done.
    if (clusterIdIn(await clients.kubernetes.get<V1Deployment>(deploymentAt(target))) !== clusterId) {
      clients.report.progress("removing the old pods");
      await removeClusters(clients, target, { except: clusterId, refuseIfChanged });
    }
    clients.report.progress("moving the new pods to the Deployment");
    for (const role of ROLES) await new ReplicaSetAdoption(clients, launch, role, refuseIfChanged).run();
    // For a standby that has missed it, or a pod that was being made from the old template.
    await this.releasePods();
    return runningAt;
  }

  private observe(question: Question | false): Promise<Observation> {
    const { target, clusterId } = this.launch;
    return observeReliably(this.clients, { ...target, clusterId }, question);
  }

  /** One change lets a JobManager's job start, and puts its pod in the Services. */
  private async releasePods(): Promise<void> {
    const { pods, now } = await this.observe(false);
    const { labels, annotations } = this.released;
    const metadata = { labels, annotations: { ...annotations, [REPEAT.annotation]: String(now) } };
    const names = ofComponent(pods, "jobmanager")
      .filter(isLive)
      .map((pod) => pod.metadata?.name ?? "");
    await Promise.all(
      names.map((name) =>
        patchMetadata(this.clients.kubernetes, named(TYPES.pod, this.launch.target.namespace, name), metadata),
      ),
    );
  }

  private async letJobStart(): Promise<number | undefined> {
    const startedAt = this.clients.now();
    let [releasedAt, wasDown] = [startedAt, false];
    let runningAt: number | undefined;
    for (;;) {
      const { flink, now } = await this.observe({ jobId: this.launch.jobId });
      const isRunning = flink?.job !== undefined && isFullyRunning(flink.job);
      wasDown ||= !isRunning;
      if (isRunning && wasDown) runningAt ??= now;
      const mayBeHeld = ["INITIALIZING", "CREATED", undefined].includes(flink?.job?.state);
      if (now - startedAt >= (mayBeHeld ? REPEAT.forMs : HEAD_START_MS)) return runningAt;
      if (!mayBeHeld || now - releasedAt < REPEAT.everyMs) continue;
      releasedAt = now;
      await this.releasePods();
    }
  }
}
