// The provider plugin `flink`, through which programs in other languages use the components.
import { servePlugin } from "../sdk/pulumi/pluginServer";
import { resolveComponents, resolveKubernetesProviders } from "../sdk/pulumi/references";
import { lifecycleMethods } from "./children";
import { componentAt, construct, isComponentsError } from "./construct";
import type { Schema } from "./schemaTypes";

export function serve(schema: Schema, version: string): Promise<void> {
  resolveKubernetesProviders();
  resolveComponents(componentAt);
  return servePlugin(
    {
      version,
      getSchema: () => Promise.resolve(JSON.stringify({ ...schema, version })),
      construct: (name, type, inputs, options) => construct(schema, { name, type, inputs, options }),
      ...lifecycleMethods,
    },
    isComponentsError,
  );
}
