// Python writes `secret_key_ref` for `secretKeyRef`. Its SDK translates a dictionary's keys, but not inside a union.
import * as pulumi from "@pulumi/pulumi";
import { knownValueOf } from "../sdk/pulumi/inputs";
import { isPlainObject } from "../sdk/spec/tree";
import type { Properties, Schema, TypeSpec } from "./schemaTypes";

const ANY = "pulumi.json#/Any";

const lettersOf = (key: string): string => key.replaceAll("_", "").toLowerCase();

function propertyFor(key: string, properties: Properties): string | undefined {
  if (Object.hasOwn(properties, key)) return key;
  return key.includes("_") ? Object.keys(properties).find((name) => lettersOf(name) === lettersOf(key)) : undefined;
}

/** Only the names of properties are translated. The keys of a map, such as `env`, are the user's own. */
export async function translateProperties(
  schema: Schema,
  object: Record<string, unknown>,
  properties: Properties,
): Promise<void> {
  for (const [key, value] of Object.entries(object)) {
    const name = propertyFor(key, properties);
    if (name === undefined || (name !== key && name in object)) continue;
    delete object[key];
    object[name] = value;
    await translate(schema, value, properties[name]);
  }
}

/** In place, so that each Output keeps its secrecy and its dependencies. */
async function translate(schema: Schema, given: unknown, type: TypeSpec = {}): Promise<void> {
  const value: unknown = pulumi.Output.isInstance(given) ? await knownValueOf(given) : given;
  const members = type.oneOf ?? [type];
  if (Array.isArray(value)) {
    for (const item of value) await translate(schema, item, members.find(({ items }) => items)?.items);
  } else if (isPlainObject(value)) {
    const properties = members
      .map(({ $ref }) => schema.types[$ref?.replace("#/types/", "") ?? ""]?.properties ?? {})
      .find((all) => Object.keys(value).some((key) => propertyFor(key, all)));
    if (properties) return translateProperties(schema, value, properties);
    const ofValues = members.find(({ additionalProperties }) => additionalProperties)?.additionalProperties;
    // A schema cannot say that a map holds the union that it is a member of, as nested Flink configuration does.
    const nested = ofValues?.$ref === ANY && type.oneOf ? type : ofValues;
    if (nested) for (const item of Object.values(value)) await translate(schema, item, nested);
  }
}
