// What a preview does to each job. Components say so themselves, except of a deletion, for which no code runs.
import { isComponent } from "../policies/subject";
import { parsePreviewLine } from "../sdk/preview/previewLine";
import { lifecycleChildOf } from "../sdk/pulumi/lifecycleTypes";
import { redact } from "../sdk/spec/redact";
import { valueAt } from "../sdk/spec/tree";
import type { Consequence } from "./planConsequence";
import type { Preview, Step } from "../sdk/pulumi/previewJson";
import { consequenceOfManifest } from "./planManifests";
import { resourceNameIn } from "../sdk/ownership/renames";
import { typeIn } from "../sdk/pulumi/urns";

export interface Change extends Consequence {
  urn: string;
  /** The Pulumi resource's name. */
  name: string;
  /** Such as "FlinkApplication", or "FlinkDeployment" for a hand-written resource. */
  kind: string;
  /** Whether something that runs now stops, for a while or for good. */
  interrupts: boolean;
}

export interface Plan {
  /** The gravest first. */
  changes: Change[];
  /** Warnings on components, such as of a misspelt key or a cluster that could not be read. */
  warnings: string[];
  /** If there is one, the preview did not get to every job. */
  errors: string[];
}

const INTERRUPTING: Consequence["action"][] = ["stop", "restart", "restart-cluster", "move", "suspend"];

const ownerOf = ({ oldState }: Step): string => String(oldState?.inputs?.owner);

function deletion(job: Step, rollout: Step | undefined): Consequence {
  const because = "it was removed from the program";
  if (job.oldState?.retainOnDelete) return { action: "abandon", because, dropsState: false };
  const launch = rollout?.oldState?.outputs?.launch;
  const onDelete = job.oldState?.inputs?.onDelete;
  const isStateful = valueAt(launch, ["upgradeMode"]) !== "stateless";
  const takesSavepoint = (onDelete ?? (isStateful && "savepoint")) === "savepoint";
  const kept = takesSavepoint ? "keeps a final savepoint" : isStateful ? "keeps its newest checkpoint" : undefined;
  const isCluster = valueAt(launch, ["place", "kind"]) === "sessionCluster";
  return { action: "stop", state: isCluster ? undefined : kept, because, dropsState: false };
}

function deletions(steps: Step[]): [string, Consequence][] {
  const deleted = (child: string): Step[] =>
    steps.filter(({ op, urn }) => op === "delete" && lifecycleChildOf(typeIn(urn)) === child);
  const rollouts = new Map(deleted("Rollout").map((step) => [ownerOf(step), step]));
  return deleted("Job").map((job) => [ownerOf(job), deletion(job, rollouts.get(ownerOf(job)))]);
}

function gravity({ dropsState, interrupts }: Change): number {
  return Number(dropsState) * 2 + Number(interrupts);
}

export function planOf(preview: Preview): Plan {
  const steps = preview.steps ?? [];
  const diagnostics = (preview.diagnostics ?? []).map(({ urn, message, severity }) => {
    // Other providers' errors quote their resources, and this ends up in a pull request.
    const text = redact((message ?? "").replace(/^(warning|error): /, "").trim());
    const isOurs = isComponent(typeIn(urn ?? ""));
    return { urn: urn ?? "", text, severity, isOurs, line: isOurs ? parsePreviewLine(text) : undefined };
  });
  const messages = (wanted: typeof diagnostics): string[] => [
    ...new Set(wanted.map(({ urn, text, isOurs }) => (isOurs ? `${resourceNameIn(urn)}: ${text}` : text))),
  ];

  // A replacement is previewed more than once. No later line may hide an earlier one's warning.
  const ofComponents = diagnostics
    .flatMap(({ urn, line }): [string, Consequence][] => (line ? [[urn, line]] : []))
    .sort(([, a], [, b]) => Number(a.dropsState) - Number(b.dropsState));
  const ofManifests = steps.flatMap((step): [string, Consequence][] => {
    const consequence = consequenceOfManifest(step);
    return consequence ? [[step.urn, consequence]] : [];
  });
  const changes = [...new Map([...deletions(steps), ...ofComponents, ...ofManifests])].map(([urn, consequence]) => ({
    name: resourceNameIn(urn),
    kind: typeIn(urn).replace(/.*:/, ""),
    ...consequence,
    interrupts: INTERRUPTING.includes(consequence.action),
    urn,
  }));
  return {
    changes: changes.sort((a, b) => gravity(b) - gravity(a) || (a.name < b.name ? -1 : 1)),
    warnings: messages(diagnostics.filter(({ severity, isOurs, line }) => severity === "warning" && isOurs && !line)),
    errors: messages(diagnostics.filter(({ severity }) => severity === "error")),
  };
}
