// The type that each argument has in a program, from the components' schemas and the Kubernetes client's models.
import { z } from "zod";
import type { KubernetesLibrary } from "../../sdk/clients/connection";
import { SCHEMAS } from "../../sdk/spec/schema";
import { isPlainObject, valueAt, type Path } from "../../sdk/spec/tree";
import type { Kind } from "../../sdk/spec/types";

export interface Shape {
  /** JSON's names, "integer" counting as "number". Without any, it takes anything. */
  types: string[];
  choices?: unknown[];
  /** Absent for a map, which takes any key. */
  fields?: Map<string, Shape>;
  required?: string[];
  /** Of a list's items or a map's values. */
  items?: Shape;
  /** Whether it is part of a pod, which components pass on without checking. */
  isOfPod?: boolean;
}

export type Shapes = Record<Kind, Shape>;

const ANY: Shape = { types: [] };
const POD_SCALARS: Record<string, string[]> = {
  string: ["string"],
  Date: ["string"],
  number: ["number"],
  boolean: ["boolean"],
  IntOrString: ["string", "number"],
};

/** The models do not say which fields Pulumi's types require. These are the ones that people write by hand. */
const POD_REQUIRED: Record<string, string[]> = {
  V1Container: ["name"],
  V1ContainerPort: ["containerPort"],
  V1EnvVar: ["name"],
  V1SecretKeySelector: ["key"],
  V1ConfigMapKeySelector: ["key"],
  V1Volume: ["name"],
  V1VolumeMount: ["name", "mountPath"],
  V1KeyToPath: ["key", "path"],
  V1PersistentVolumeClaimVolumeSource: ["claimName"],
  V1PersistentVolumeClaimTemplate: ["spec"],
};

function shapeOfModel(library: KubernetesLibrary, type: string): Shape {
  const [, item, value] = /^(?:Array<(.+)>|\{ \[key: string\]: (.+); \})$/.exec(type) ?? [];
  const inner = item ?? value;
  if (inner) return { types: [item ? "array" : "object"], items: shapeOfModel(library, inner), isOfPod: true };
  const attributes = valueAt(library, [type]) as
    { attributeTypeMap?: { baseName: string; type: string }[] } | undefined;
  const fields = attributes?.attributeTypeMap?.map((one) => [one.baseName, shapeOfModel(library, one.type)] as const);
  if (!fields) return { types: POD_SCALARS[type] ?? [], isOfPod: true };
  return { types: ["object"], fields: new Map(fields), required: POD_REQUIRED[type], isOfPod: true };
}

function shapeOfSchema(schema: unknown, pod: Shape, key?: string): Shape {
  if (typeof schema !== "object") return ANY;
  const { anyOf, type = [], properties, required, ...rest } = schema as z.core.JSONSchema.JSONSchema;
  if (anyOf) {
    const options = anyOf.map((option) => shapeOfSchema(option, pod));
    return { ...options.find(({ fields }) => fields), types: options.flatMap(({ types }) => types) };
  }
  const fields = Object.entries(properties ?? {}).map(
    ([name, field]) => [name, shapeOfSchema(field, pod, name)] as const,
  );
  return {
    types: [type].flat().map((one) => (one === "integer" ? "number" : one)),
    choices: rest.enum,
    fields: properties && new Map([...fields, ...((key === "podTemplate" && pod.fields) || [])]),
    required,
    items: shapeOfSchema(rest.items ?? rest.additionalProperties, pod),
  };
}

export function shapesFrom(library: KubernetesLibrary): Shapes {
  const pod = shapeOfModel(library, "V1PodTemplateSpec");
  const of = (kind: Kind): Shape => shapeOfSchema(z.toJSONSchema(SCHEMAS[kind], { io: "input" }), pod);
  return { application: of("application"), sessionCluster: of("sessionCluster"), sessionJob: of("sessionJob") };
}

export function takes({ types }: Shape, type: string): boolean {
  return types.length === 0 || types.includes(type);
}

export function unknownFields(value: unknown, { fields }: Shape): string[] {
  return fields && isPlainObject(value) ? Object.keys(value).filter((key) => !fields.has(key)) : [];
}

/** A copy of the tree with each value replaced, innermost first. */
export function mapShaped(
  value: unknown,
  shape: Shape,
  replace: (value: unknown, shape: Shape, path: Path) => unknown,
  path: Path = [],
): unknown {
  const isExpected = takes(shape, Array.isArray(value) ? "array" : "object");
  const inner = (item: unknown, key: string | number): unknown => {
    const own = shape.fields ? shape.fields.get(String(key)) : shape.items;
    return mapShaped(item, (isExpected && own) || ANY, replace, [...path, key]);
  };
  if (Array.isArray(value)) return replace(value.map(inner), shape, path);
  if (!isPlainObject(value)) return replace(value, shape, path);
  return replace(Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(item, key)])), shape, path);
}
