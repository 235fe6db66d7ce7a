import { createRequire } from "node:module";

let load: NodeJS.Require | undefined;

/** Loads from Pulumi's own folder, where its gRPC and protobuf libraries are found under any package manager. */
export function fromPulumi<T>(name: string): T {
  return (load ??= createRequire(require.resolve("@pulumi/pulumi")))(name) as T;
}
