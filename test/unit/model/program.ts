// The users' programs: one job, and for a session job its cluster and a neighbour.
import { parseArguments } from "../../../sdk/spec/parse";
import type { Kind, SessionClusterSpec, Spec } from "../../../sdk/spec/types";
import type { Version } from "./storage";
import type { Setup } from "./universe";

export interface Program {
  version: Version;
  name: string;
  flinkVersion: string;
  isSuspended: boolean;
  waitsForNothing: boolean;
  /** Whether it has turned the setup's warm strategy off. */
  restarts?: boolean;
  restore?: { id: string; from: string };
  clusterName: string;
  clusterTag: "good" | "better" | "neverStarts";
}

export const FIRST_PROGRAM: Program = {
  version: "good",
  name: "orders",
  flinkVersion: "2.1",
  isSuspended: false,
  waitsForNothing: false,
  clusterName: "shared",
  clusterTag: "good",
};

/** A program's components by their resource names, each after those that it depends on. */
export type Components = [name: "cluster" | "job" | "neighbour", Spec][];

const WAIT = { timeout: "2 min" };
/** Equal specs are one object, so that what is computed from them can be remembered. */
const specs = new Map<string, Spec>();
const restoring = new Map<Spec, Map<string, Spec>>();
const MOST_RESTORES = 20;

function parse(kind: Kind, args: Record<string, unknown>, cluster?: Spec): Spec {
  const key = JSON.stringify([kind, args, Boolean(cluster)]);
  const known = specs.get(key);
  if (known) return known;
  const context = { name: "unused", namespace: "default", cluster: cluster as SessionClusterSpec };
  const { spec, findings } = parseArguments(kind, args, context);
  const errors = findings.filter(({ severity }) => severity === "error");
  if (!spec || errors.length > 0) throw new TypeError(JSON.stringify(errors));
  specs.set(key, spec);
  return spec;
}

/** A restore is added after parsing, as its many ids and paths would each have to be parsed anew. */
function withRestore(spec: Spec, { restore }: Program): Spec {
  if (!restore) return spec;
  const key = `${restore.id} ${restore.from}`;
  const known = restoring.get(spec) ?? new Map();
  if (known.size > MOST_RESTORES) known.clear();
  if (!known.has(key)) restoring.set(spec, known.set(key, { ...spec, restore }));
  return known.get(key);
}

export function neighbourOf(
  { managedBy }: Setup,
  clusterName: string,
  version: Version,
  cluster?: Spec,
): Components[number] {
  const job = { jarURI: "https://example.com/job.jar", entryClass: `neighbour.${version}` };
  return [
    "neighbour",
    parse("sessionJob", { name: "report", wait: WAIT, cluster: { name: clusterName, managedBy }, job }, cluster),
  ];
}

export function componentsOf(setup: Setup, program: Program): Components {
  const { kind, managedBy, upgradeMode, hasHighAvailability } = setup;
  const { name, version, flinkVersion, clusterName } = program;
  const clusterArgs = (tag: string) => ({
    managedBy,
    flinkVersion,
    image: `flink-${flinkVersion}:${tag}`,
    storage: { directory: "s3://state", highAvailability: hasHighAvailability },
  });
  const stableFor = setup.proves ? undefined : "1500 ms";
  const wait = { ...WAIT, stableFor, for: program.waitsForNothing ? "nothing" : undefined };
  const upgrade = {
    rollback: Boolean(setup.rollsBack),
    strategy: setup.isWarm && !program.restarts ? "warm" : undefined,
  };
  const savepoints = setup.keepsOne ? { keep: 1 } : undefined;
  const job = { upgradeMode, state: program.isSuspended ? "suspended" : undefined };
  if (kind === "application") {
    const args = {
      ...clusterArgs(version),
      name,
      wait,
      upgrade,
      savepoints,
      job: { ...job, jarURI: "local:///job.jar" },
    };
    return [["job", withRestore(parse(kind, args), program)]];
  }
  const cluster = parse("sessionCluster", { ...clusterArgs(program.clusterTag), name: clusterName, wait: WAIT });
  const args = {
    name,
    wait,
    upgrade,
    savepoints,
    cluster: { name: clusterName, managedBy },
    job: { ...job, jarURI: "https://example.com/job.jar", entryClass: `main.${version}` },
  };
  const neighbour = setup.neighbour === "same-stack" ? [neighbourOf(setup, clusterName, "good", cluster)] : [];
  return [["cluster", cluster], ["job", withRestore(parse(kind, args, cluster), program)], ...neighbour];
}
