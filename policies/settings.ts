// What a pack's configuration may say about each rule.
import type { PolicyConfigSchema } from "@pulumi/policy";
import { z } from "zod";
import { OPERATOR_DEFAULTS } from "../sdk/spec/rules/rule";
import type { Configuration } from "../sdk/spec/types";
import type { PolicyRule } from "./rule";
import type { Resource } from "./subject";

export interface Exemption {
  /** A Pulumi resource's name or URN. `*` stands for any text. */
  resource: string;
  reason: string;
}

export interface Settings extends Record<string, unknown> {
  exemptions: Exemption[];
  operatorConfiguration?: Configuration;
}

const exemptions = z
  .array(z.strictObject({ resource: z.string().min(1), reason: z.string().regex(/\S/, "An exemption needs a reason") }))
  .default([]);
const operatorConfiguration = z
  .record(z.string(), z.union([z.string(), z.number(), z.boolean()]).transform(String))
  .default({});

export function settingsSchemaOf(rule: PolicyRule): z.ZodType<Settings> {
  const shared = { exemptions, ...(rule.reads.includes(OPERATOR_DEFAULTS) && { operatorConfiguration }) };
  return z.strictObject({ ...rule.settings, ...shared }) as z.ZodType<Settings>;
}

export function configSchemaOf(schema: z.ZodType): PolicyConfigSchema {
  const { properties } = z.toJSONSchema(schema, { target: "draft-7", io: "input" });
  return { properties } as PolicyConfigSchema;
}

/** Pulumi checks the types, and lets a misspelt setting through. */
export function parseSettings(id: string, schema: z.ZodType<Settings>, config: unknown): Settings {
  const result = schema.safeParse(config);
  if (result.success) return result.data;
  const names = Object.keys(configSchemaOf(schema).properties).join(", ");
  const message = `The configuration of "${id}" is invalid. Its settings are ${names}.\n${z.prettifyError(result.error)}`;
  throw Object.assign(new Error(message), { stack: message });
}

export function exemptionFor({ name, urn }: Resource, { exemptions: all }: Settings): Exemption | undefined {
  return all.find(({ resource }) => {
    const pattern = new RegExp(`^${resource.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`, "s");
    return pattern.test(resource.startsWith("urn:") ? urn : name);
  });
}
