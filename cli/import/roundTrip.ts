// Renders the arguments, and says where the custom resource would differ from the one that was read.
import { renderCustomResource } from "../../sdk/render/customResources";
import { readArguments } from "../../sdk/spec/parse";
import { redactValue } from "../../sdk/spec/redact";
import { effectiveUpgradeMode } from "../../sdk/spec/stateDefaults";
import { mapLeaves, type Path } from "../../sdk/spec/tree";
import type { Kind } from "../../sdk/spec/types";
import { flatConfiguration, type Arguments } from "./arguments";
import type { Report } from "./remarks";
import { sent, textOf } from "./scalars";

function leavesOf(spec: Arguments): Map<string, unknown> {
  const leaves = new Map<string, unknown>();
  const flat = { ...spec, flinkConfiguration: flatConfiguration(spec.flinkConfiguration, () => undefined) };
  mapLeaves({ ...flat, mode: spec.mode === "native" ? undefined : spec.mode }, (leaf, path) => {
    if (leaf !== undefined && leaf !== null) leaves.set(JSON.stringify(path), leaf);
  });
  return leaves;
}

export function reportDifferences(kind: Kind, args: Arguments, given: Arguments, report: Report): void {
  const { spec, context } = readArguments(kind, args, { name: String(args.name), namespace: "default" });
  // A preview refuses these arguments, which is reported by itself.
  if (context.unread.length > 0 || context.omitted.some(([field]) => field === "flinkVersion")) return;
  if (spec.kind === "application" && !spec.job.upgradeMode && effectiveUpgradeMode(spec) === "savepoint") {
    const text =
      'The job has a checkpoint directory, so unlike the manifest, the program keeps its state. To start it empty at each change, set job.upgradeMode: "stateless".';
    report("note", ["job", "upgradeMode"], text);
  }
  const [read, rendered] = [leavesOf(given), leavesOf(renderCustomResource(spec).spec)];
  for (const key of new Set([...read.keys(), ...rendered.keys()])) {
    const [before, after] = [read.get(key), rendered.get(key)];
    if (textOf(before) === textOf(after) || sent(before) === after) continue;
    const change =
      after === undefined
        ? "leaves it out"
        : `sets it to ${JSON.stringify(redactValue(after, JSON.parse(key) as Path))}`;
    report("note", JSON.parse(key) as Path, `Unlike the manifest, the program's custom resource ${change}.`);
  }
}
