// The resources whose providers are in `pulumi-flink/runtime`.
import * as pulumi from "@pulumi/pulumi";
import type { ClaimInputs, ClaimOutputs } from "../providers/claim";
import type { FinalizerInputs } from "../providers/finalizer";
import type { JobInputs, JobStatus } from "../providers/job";
import type { RolloutInputs, RolloutOutputs } from "../providers/rollout";
import type { SavepointInputs, SavepointOutputs } from "../providers/savepoint";
import type { StoreInputs } from "../providers/store";
import { dynamicResource, type DynamicOptions } from "../sdk/pulumi/dynamicResource";
import { spreadUnknowns } from "../sdk/pulumi/inputs";
import { providerText } from "../sdk/pulumi/providerText";

interface Shapes {
  Claim: [
    ClaimInputs,
    Pick<ClaimOutputs, "claimed" | "trouble" | "isResourceGone" | "adopted" | "restAddress" | "hasFinalizer">,
  ];
  Rollout: [RolloutInputs, Pick<RolloutOutputs, "launch">];
  Finalizer: [FinalizerInputs, object];
  Job: [JobInputs, JobStatus];
  Savepoint: [SavepointInputs, Pick<SavepointOutputs, "path">];
  Store: [StoreInputs, object];
}

const OUTPUTS: { [T in keyof Shapes]: (keyof Shapes[T][1])[] } = {
  Claim: ["claimed", "trouble", "isResourceGone", "adopted", "restAddress", "hasFinalizer"],
  Rollout: ["launch"],
  Finalizer: [],
  Job: ["phase", "jobId", "restoredFrom", "lastSavepoint"],
  Savepoint: ["path"],
  Store: [],
};

export type Inputs<T> = { [K in keyof T]: pulumi.Input<T[K]> };
export type DynamicChild<T extends keyof Shapes> = pulumi.CustomResource & {
  [K in keyof Shapes[T][1]]-?: pulumi.Output<Shapes[T][1][K]>;
};

export function registerDynamic<T extends keyof Shapes>(
  type: T,
  name: string,
  inputs: Inputs<Shapes[T][0]>,
  options: DynamicOptions,
): DynamicChild<T> {
  const { connection, secrets, secret, ...open } = spreadUnknowns(inputs) as Inputs<RolloutInputs>;
  // The default provider has no settings to hide, and each secret costs over 100 bytes of state.
  const hidden = Object.entries({ connection, secrets, secret }).filter(
    ([, value]) => Object.keys(value ?? {}).length > 0,
  );
  const props = {
    ...Object.fromEntries(OUTPUTS[type].map((key) => [key, undefined])),
    ...open,
    connection,
    ...Object.fromEntries(hidden.map(([key, value]) => [key, pulumi.secret(value)])),
  };
  const secretOutputs = { additionalSecretOutputs: hidden.map(([key]) => key) };
  const kind = { type, provider: providerText(type.toLowerCase()) };
  return dynamicResource(kind, name, props, { ...options, ...secretOutputs }) as DynamicChild<T>;
}
