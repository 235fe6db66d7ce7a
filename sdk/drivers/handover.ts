// Gives a held cluster its job's state, and then makes its pods those of the application's Deployments.
// Each step goes by what it finds, so that the next run can carry on from wherever this one is killed.
import type { V1Deployment, V1ReplicaSet } from "@kubernetes/client-node";
import { HEIR } from "../clients/fieldOwners";
import { named, TYPES, type ObjectName } from "../clients/kubernetes";
import type { WarmLaunch } from "../record/launch";
import { replicaSetNameOf, TEMPLATE_HASH_LABEL } from "../render/heldCluster";
import { HANDOVER_ANNOTATION, handoverOf } from "../render/hold";
import { deploymentNameOf } from "../render/objects";
import { withValueAt } from "../spec/tree";
import { ROLES, type Role } from "../spec/types";
import type { Clients } from "../status/clients";
import { Failure } from "../status/failure";
import { isLive, ofComponent } from "../status/observation";
import { clusterIdIn } from "../status/podsOfCluster";
import { observeReliably } from "../status/wait";
import type { RefuseIfChanged } from "./driver";
import { deploymentAt } from "./objects";
import { isControlled, removeClusters } from "./removeClusters";

const CONTROLLER_TIMEOUT_MS = 120_000;
/** On a node that both clusters share, the old JVMs' shutdown would make the new job take half as long again to start. */
const HEAD_START_MS = 2500;

export class Handover {
  constructor(
    private readonly clients: Clients,
    private readonly launch: WarmLaunch,
    private readonly refuseIfChanged: RefuseIfChanged,
  ) {}

  async run(): Promise<void> {
    const { clients, launch } = this;
    const { target, clusterId } = launch;
    clients.report.progress("handing over to the second cluster");
    await this.release();
    // The JobManager's Deployment changes first, so it tells whether this is done.
    const deployment = await clients.kubernetes.get<V1Deployment>(deploymentAt(target));
    if (clusterIdIn(deployment) !== clusterId) {
      const until = clients.now() + (deployment?.spec?.replicas ? HEAD_START_MS : 0);
      while (clients.now() < until) await observeReliably(clients, target, false);
      clients.report.progress("removing the old pods");
      await removeClusters(clients, target, { except: clusterId, refuseIfChanged: this.refuseIfChanged });
    }
    clients.report.progress("moving the new pods to the Deployment");
    for (const role of ROLES) await this.adopt(role);
    // For a pod that was being made from the old template.
    await this.release();
  }

  private replicaSetAt(role: Role): ObjectName {
    return named(TYPES.replicaSet, this.launch.target.namespace, replicaSetNameOf(this.launch.clusterId, role));
  }

  /** One change lets a JobManager's job start, and puts its pod in the Services. A later pod gets it from the template. */
  private async release(): Promise<void> {
    const { clients, launch } = this;
    const { target, clusterId } = launch;
    const metadata = {
      labels: { component: "jobmanager" },
      annotations: { [HANDOVER_ANNOTATION]: handoverOf(launch) },
    };
    await clients.kubernetes.patch(this.replicaSetAt("jobManager"), { spec: { template: { metadata } } });
    const { pods } = await observeReliably(clients, { ...target, clusterId }, false);
    const held = ofComponent(pods, "jobmanager").filter(
      (pod) => isLive(pod) && !pod.metadata?.annotations?.[HANDOVER_ANNOTATION],
    );
    await Promise.all(
      held.map(({ metadata: { name = "" } = {} }) =>
        this.patchMetadata(named(TYPES.pod, target.namespace, name), metadata),
      ),
    );
  }

  private patchMetadata(name: ObjectName, metadata: object): Promise<void> {
    return this.clients.kubernetes.patch(name, { metadata: { ...name.metadata, ...metadata } });
  }

  private async untilController(hasActed: () => Promise<boolean>): Promise<void> {
    const { clients, launch } = this;
    const deadline = clients.now() + CONTROLLER_TIMEOUT_MS;
    while (!(await hasActed())) {
      if (clients.now() > deadline) {
        throw new Failure({
          summary: "The job has been handed over, but Kubernetes' Deployment controller does not take up its pods.",
          next: "Run pulumi up again, which carries on from here.",
        });
      }
      // This paces the loop.
      await observeReliably(clients, launch.target, false);
    }
  }

  /** Returns once the controller has seen the change, as its caches of Deployments and of ReplicaSets lag apart. */
  private async setSpec(name: ObjectName, spec: Record<string, unknown>): Promise<void> {
    const { kubernetes } = this.clients;
    await this.refuseIfChanged();
    await kubernetes.setFields(
      name,
      Object.entries(spec).map(([key, value]) => ({ path: ["spec", key], value })),
      HEIR,
    );
    await this.untilController(async () => {
      const { metadata, status } = (await kubernetes.get<V1Deployment>(name)) ?? {};
      return status?.observedGeneration === metadata?.generation;
    });
  }

  /**
   * A Deployment adopts a ReplicaSet with its labels, and keeps the pods if the templates are equal. Until then it is
   * paused, or it would make a ReplicaSet of its own. Its old ones go first, or it would scale the newest of them up.
   */
  private async adopt(role: Role): Promise<void> {
    const { kubernetes } = this.clients;
    const { namespace, name } = this.launch.target;
    const [at, replicaSetAt] = [
      named(TYPES.deployment, namespace, deploymentNameOf(name, role)),
      this.replicaSetAt(role),
    ];
    const [deployment, replicaSet] = await Promise.all([
      kubernetes.get<V1Deployment>(at),
      kubernetes.get<V1ReplicaSet>(replicaSetAt),
    ]);
    if (!deployment?.spec) return;

    if (replicaSet?.spec && !replicaSet.metadata?.labels?.component) {
      const { template, replicas } = replicaSet.spec;
      const ownTemplate = withValueAt(template, ["metadata", "labels", TEMPLATE_HASH_LABEL], undefined);
      await this.setSpec(at, { paused: true, replicas: 0, template: ownTemplate });
      const labelSelector = `app=${name},component=${role.toLowerCase()}`;
      const { items } = await kubernetes.list<V1ReplicaSet>({ type: TYPES.replicaSet, namespace, labelSelector });
      await this.refuseIfChanged();
      await Promise.all(
        items.map(({ metadata }) => kubernetes.delete(named(TYPES.replicaSet, namespace, metadata?.name ?? ""))),
      );
      await this.setSpec(at, { replicas });
      await this.patchMetadata(replicaSetAt, { labels: template?.metadata?.labels });
    }
    await this.untilController(async () => {
      const found = await kubernetes.get<V1ReplicaSet>(replicaSetAt);
      return !found || isControlled(found);
    });
    await this.setSpec(at, { paused: false });
  }
}
