// Runs the components' own rules, so that the command says what the first preview would.
import { parseArguments, type ParseResult } from "../../sdk/spec/parse";
import { mapLeaves } from "../../sdk/spec/tree";
import type { ClusterSpec } from "../../sdk/spec/types";
import type { Arguments } from "./arguments";
import { Code } from "./code";
import type { Component } from "./component";

/** `host` is the result for a session job's cluster, if that is in the program. */
export function reportFaults({ kind, name, args, report }: Component, host?: ParseResult): ParseResult {
  const given = mapLeaves(args, (leaf) => (leaf instanceof Code ? leaf.standIn : leaf)) as Arguments;
  const result = parseArguments(kind, given, {
    name,
    namespace: "default",
    cluster: host?.spec as ClusterSpec | undefined,
    clusterOmitted: host?.omitted,
  });
  for (const { severity, path, problem, fix } of result.findings) {
    report("warning", path, `${problem} ${fix}${severity === "error" ? " A preview fails until then." : ""}`);
  }
  return result;
}
