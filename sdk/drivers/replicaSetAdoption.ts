// Makes a warm upgrade's pods those of the application's Deployment, without a restart. A Deployment adopts a ReplicaSet
// that has its labels, and keeps the pods if the two templates are equal.
import type { V1Deployment, V1ReplicaSet, V1ReplicaSetSpec } from "@kubernetes/client-node";
import { HEIR } from "../clients/fieldOwners";
import { named, TYPES, type ObjectName } from "../clients/kubernetes";
import type { WarmLaunch } from "../record/launch";
import { TEMPLATE_HASH_LABEL } from "../render/heldCluster";
import { deploymentNameOf } from "../render/objects";
import { withValueAt } from "../spec/tree";
import type { Role } from "../spec/types";
import type { Clients } from "../status/clients";
import { Failure } from "../status/failure";
import { observeReliably } from "../status/wait";
import type { RefuseIfChanged } from "./driver";
import { patchMetadata, replicaSetAt } from "./objects";
import { isControlled } from "./removeClusters";

const CONTROLLER_TIMEOUT_MS = 120_000;

export class ReplicaSetAdoption {
  private readonly deployment: ObjectName;
  private readonly replicaSet: ObjectName;

  constructor(
    private readonly clients: Clients,
    private readonly launch: WarmLaunch,
    private readonly role: Role,
    private readonly refuseIfChanged: RefuseIfChanged,
  ) {
    const { namespace, name } = launch.target;
    this.deployment = named(TYPES.deployment, namespace, deploymentNameOf(name, role));
    this.replicaSet = replicaSetAt(namespace, launch.clusterId, role);
  }

  /** Safe to repeat, wherever it was interrupted. */
  async run(): Promise<void> {
    const { kubernetes } = this.clients;
    if (!(await kubernetes.get(this.deployment))) return;
    const { metadata, spec } = (await kubernetes.get<V1ReplicaSet>(this.replicaSet)) ?? {};
    if (spec && !metadata?.labels?.component) await this.offer(spec);
    await this.untilController(async () => {
      const found = await kubernetes.get<V1ReplicaSet>(this.replicaSet);
      return !found || isControlled(found);
    });
    await this.setSpec({ paused: false });
  }

  /** Unless it is paused, the Deployment makes a ReplicaSet of its own. Even then it scales up the newest that it has. */
  private async offer({ template, replicas }: V1ReplicaSetSpec): Promise<void> {
    const { kubernetes } = this.clients;
    const { namespace, name } = this.launch.target;
    const withoutHash = withValueAt(template, ["metadata", "labels", TEMPLATE_HASH_LABEL], undefined);
    await this.setSpec({ paused: true, replicas: 0, template: withoutHash });

    const labelSelector = `app=${name},component=${this.role.toLowerCase()}`;
    const { items } = await kubernetes.list<V1ReplicaSet>({ type: TYPES.replicaSet, namespace, labelSelector });
    await this.refuseIfChanged();
    await Promise.all(
      items.map(({ metadata }) => kubernetes.delete(named(TYPES.replicaSet, namespace, metadata?.name ?? ""))),
    );

    await this.setSpec({ replicas });
    await patchMetadata(kubernetes, this.replicaSet, { labels: template?.metadata?.labels });
  }

  /** Returns once the controller has seen the change, as its caches of Deployments and of ReplicaSets lag apart. */
  private async setSpec(spec: Record<string, unknown>): Promise<void> {
    const { kubernetes } = this.clients;
    const fields = Object.entries(spec).map(([key, value]) => ({ path: ["spec", key], value }));
    await this.refuseIfChanged();
    await kubernetes.setFields(this.deployment, fields, HEIR);
    await this.untilController(async () => {
      const { metadata, status } = (await kubernetes.get<V1Deployment>(this.deployment)) ?? {};
      return status?.observedGeneration === metadata?.generation;
    });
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
}
