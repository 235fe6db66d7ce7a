// The operator's custom resource definitions, as validators to which an unknown field is a fault.
import Ajv from "ajv";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import type { CustomResource } from "../../sdk/render/objects";

if (!process.env.FLINK_FIXTURES)
  throw new Error("Set FLINK_FIXTURES to the directory that holds crds/ and manifests/.");
const FIXTURES = process.env.FLINK_FIXTURES;

export function filesIn(folder: string): { file: string; text: string }[] {
  const files = readdirSync(join(FIXTURES, folder)).filter((file) => /\.ya?ml$/.test(file));
  return files.map((file) => ({ file, text: readFileSync(join(FIXTURES, folder, file), "utf8") }));
}

interface Schema {
  properties?: Record<string, Schema>;
  items?: Schema;
  additionalProperties?: Schema | boolean;
  "x-kubernetes-preserve-unknown-fields"?: boolean;
}

/** The API server would drop an unknown field without a word. */
function close(schema: Schema | boolean | undefined): void {
  if (typeof schema !== "object") return;
  [...Object.values(schema.properties ?? {}), schema.items, schema.additionalProperties].forEach(close);
  if (schema.properties && !schema["x-kubernetes-preserve-unknown-fields"]) schema.additionalProperties ??= false;
}

const ajv = new Ajv({ strict: false, allErrors: true, validateFormats: false });

const definitions = filesIn("crds").flatMap(({ file, text }) => {
  const { group, names, versions } = parse(text).spec;
  return versions.map(({ name, schema }: { name: string; schema: { openAPIV3Schema: Required<Schema> } }) => {
    const spec = schema.openAPIV3Schema.properties.spec ?? {};
    close(spec);
    return { file, type: `${group}/${name} ${names.kind}`, validate: ajv.compile(spec) };
  });
});

/** What each definition of this resource's kind holds against it. */
export function faultsOf({ apiVersion, kind, spec }: Omit<CustomResource, "metadata">): string[] {
  const matching = definitions.filter(({ type }) => type === `${apiVersion} ${kind}`);
  if (matching.length === 0) return [`There is no definition of ${apiVersion} ${kind}.`];
  return matching.flatMap(({ file, validate }) =>
    validate(spec) ? [] : `${file}: ${ajv.errorsText(validate.errors)} ${JSON.stringify(validate.errors[0].params)}`,
  );
}
