// The user's program: one job, and for a session job its cluster.
import { parseArguments } from "../../../sdk/spec/parse";
import type { Kind, SessionClusterSpec, Spec } from "../../../sdk/spec/types";
import type { Version } from "./storage";
import type { Setup } from "./universe";

export interface Program {
  version: Version;
  name: string;
  flinkVersion: string;
  isSuspended: boolean;
  restore?: { id: string; from: string };
  clusterName: string;
  clusterTag: "good" | "better" | "neverStarts";
}

export const FIRST_PROGRAM: Program = {
  version: "good",
  name: "orders",
  flinkVersion: "1.20",
  isSuspended: false,
  clusterName: "shared",
  clusterTag: "good",
};

const specs = new Map<string, Spec>();

function parse(kind: Kind, args: Record<string, unknown>, cluster?: SessionClusterSpec): Spec {
  const key = JSON.stringify([kind, args]);
  const known = specs.get(key);
  if (known) return known;
  const { spec, findings } = parseArguments(kind, args, { name: "unused", namespace: "default", cluster });
  const errors = findings.filter(({ severity }) => severity === "error");
  if (!spec || errors.length > 0) throw new TypeError(JSON.stringify(errors));
  specs.set(key, spec);
  return spec;
}

/** The program's components, each after those that it depends on. */
export function specsOf({ kind, managedBy, upgradeMode, hasHighAvailability }: Setup, program: Program): Spec[] {
  const { name, version, flinkVersion, restore, clusterName } = program;
  const wait = { timeout: "2 min" };
  const clusterArgs = (tag: string) => ({
    ...{ managedBy, flinkVersion, wait, image: `flink-${flinkVersion}:${tag}` },
    storage: { directory: "s3://state", highAvailability: hasHighAvailability },
  });
  const job = { upgradeMode, state: program.isSuspended ? "suspended" : undefined };
  if (kind === "application")
    return [parse(kind, { ...clusterArgs(version), name, restore, job: { ...job, jarURI: "local:///job.jar" } })];
  const cluster = parse("sessionCluster", { ...clusterArgs(program.clusterTag), name: clusterName });
  const jobArgs = {
    ...{ name, restore, wait, cluster: { name: clusterName, managedBy } },
    job: { ...job, jarURI: "https://example.com/job.jar", entryClass: version },
  };
  return [cluster, parse(kind, jobArgs, cluster as SessionClusterSpec)];
}
