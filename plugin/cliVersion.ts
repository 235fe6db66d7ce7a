// Before Pulumi 3.217, a component's aliases do not reach a plugin, so a renamed job could not keep its state. Those
// versions also ignore `requiredPulumiVersion` in PulumiPlugin.yaml, so the plugin asks the engine.
import * as pulumi from "@pulumi/pulumi";
import { messageOf } from "../sdk/clients/errors";

const OLDEST = "3.217.0";

let checked: Promise<void> | undefined;

export function requireRecentCli(): Promise<void> {
  return (checked ??= pulumi.requirePulumiVersion(`>=${OLDEST}`).catch((cause: unknown) => {
    throw new Error(`The flink plugin needs Pulumi ${OLDEST} or later. ${messageOf(cause)}`, { cause });
  }));
}
