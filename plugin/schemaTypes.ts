// What the plugin reads of its own schema, which `npm run generate` writes.
export interface TypeSpec {
  $ref?: string;
  oneOf?: TypeSpec[];
  items?: TypeSpec;
  additionalProperties?: TypeSpec;
}

export type Properties = Record<string, TypeSpec>;

export interface Schema {
  resources: Record<string, { inputProperties: Properties; properties: Properties } | undefined>;
  types: Record<string, { properties?: Properties } | undefined>;
}
