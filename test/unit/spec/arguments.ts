import { parseArguments, type ParseContext } from "../../../sdk/spec/parse";
import type { Kind, SessionClusterSpec } from "../../../sdk/spec/types";

export type Args = Record<string, unknown>;

export const JAR = "local:///opt/flink/usrlib/job.jar";
export const OPERATOR = { managedBy: "operator" };
export const STORAGE = { storage: { directory: "s3://bucket/flink" } };
export const on = (version: string) => ({ image: "registry.example.com/orders:g3f9c", flinkVersion: version });
export const keys = (flinkConfiguration: Args) => ({ flinkConfiguration });
export const memory = (size: string) => ({ resource: { memory: size } });

export const parse = (kind: Kind, args: Args, context: Partial<ParseContext> = {}) =>
  parseArguments(kind, args, { name: "orders", namespace: "default", ...context });

/** A valid application, with these arguments over its own. */
export const application = ({ job, ...args }: Args = {}) =>
  parse("application", { ...on("2.2"), ...args, job: { jarURI: JAR, ...(job as Args) } });

export const sessionCluster = (args: Args = {}) =>
  parse("sessionCluster", { ...on("2.2"), ...args }, { name: "shared" });

/** A valid session job on a cluster with these arguments, as the components parse them. */
export function sessionJob({ job, ...args }: Args = {}, clusterArgs: Args = {}) {
  const { spec, omitted, context } = sessionCluster(clusterArgs);
  const cluster = { name: spec.name, namespace: spec.namespace, managedBy: spec.managedBy };
  return parse(
    "sessionJob",
    { cluster, ...args, job: { jarURI: "https://example.com/job-1.0.jar", ...(job as Args) } },
    {
      cluster: spec as SessionClusterSpec,
      clusterOmitted: omitted,
      operatorConfiguration: context.operatorConfiguration,
    },
  );
}
