import * as pulumi from "@pulumi/pulumi";
import { STATE_FORMAT } from "../providers/stateFormat";
import type { StoreName } from "../sdk/artifacts/references";
import { renderStore } from "../sdk/render/store";
import { formatErrors } from "../sdk/spec/findings";
import { parseStore } from "../sdk/spec/store";
import type { FlinkArtifactStoreArgs } from "./args/store";
import { registerDynamic } from "./dynamicChildren";
import { maskSecrets, outputOf, resolveInputs, spreadUnknowns } from "../sdk/pulumi/inputs";
import { untilChildrenExist } from "../sdk/pulumi/lateChildren";
import { Deployment, PersistentVolumeClaim, Service } from "../sdk/pulumi/kubernetesClasses";
import { defaultNamespaceOf, providerSettingsOf } from "../sdk/pulumi/providerSettings";
import { urnOf } from "../sdk/pulumi/registration";
import { userError } from "../sdk/pulumi/userError";

/** A file server in the cluster, from which jobs' pods fetch the local files that `pulumi up` has sent. */
export class FlinkArtifactStore extends pulumi.ComponentResource {
  /** The store's name, by which a job in another stack can refer to it. Resolves once the server runs. */
  readonly name: pulumi.Output<string>;
  /** The store's namespace. Resolves once the server runs. */
  readonly namespace: pulumi.Output<string>;
  private readonly expansion: Promise<pulumi.Output<StoreName>>;

  constructor(name: string, args: FlinkArtifactStoreArgs = {}, opts?: pulumi.ComponentResourceOptions) {
    super("flink:index:FlinkArtifactStore", name, maskSecrets(args), opts);
    this.expansion = this.expand(name, args, opts?.retainOnDelete);
    const address = pulumi.output(this.expansion).apply((found) => found);
    [this.name, this.namespace] = [address.name, address.namespace];
    this.registerOutputs({ name: this.name, namespace: this.namespace });
  }

  /** @internal */
  protected override initialize(): Promise<void> {
    return untilChildrenExist(() => this.expansion);
  }

  private async expand(name: string, args: object, retainOnDelete?: boolean): Promise<pulumi.Output<StoreName>> {
    const [{ value, resources }, settings] = await Promise.all([resolveInputs(args), providerSettingsOf(this)]);
    const owner = await urnOf(this);
    const { spec, findings } = parseStore(value, { name, namespace: await defaultNamespaceOf(settings) });
    if (findings.length > 0) throw userError(this, formatErrors(`FlinkArtifactStore "${name}"`, findings));

    const objects = spreadUnknowns(renderStore(spec)) as Record<"claim" | "service" | "deployment", never>;
    const options = { parent: this, retainOnDelete, dependsOn: resources };
    const claim = spec.claimName ? undefined : new PersistentVolumeClaim(name, objects.claim, options);
    const service = new Service(name, objects.service, options);
    const deployment = new Deployment(name, objects.deployment, { ...options, dependsOn: claim ?? resources });
    const store = { name: spec.name, namespace: spec.namespace };
    const known = outputOf(store, []);
    if (settings.rendersYaml) return known;

    const generation = deployment.metadata.apply((found) => found?.generation ?? 0);
    const inputs = { format: STATE_FORMAT, owner, connection: settings.connection, store, generation };
    const wait = registerDynamic("Store", name, inputs, { ...options, dependsOn: [service, deployment] });
    return wait.id.apply(() => known);
  }
}
