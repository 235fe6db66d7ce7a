// Finds what `adopt` would take over, and refuses what it cannot take safely. It only reads, so a preview runs it too.
import type { KubernetesObject } from "@kubernetes/client-node";
import { named, type KubernetesApi, type ObjectName } from "../clients/kubernetes";
import { render, revisionOf } from "../render";
import { withLaunch } from "../render/launch";
import { partsOf, type Objects, type Part } from "../render/objects";
import { configurationOf, stateLocationsIn } from "../spec/configuration";
import { holdsUnknown } from "../spec/marks";
import { effectiveUpgradeMode } from "../spec/stateDefaults";
import { valueAt, type Path } from "../spec/tree";
import {
  CLASS_NAMES,
  isCluster,
  isJob,
  isSameKind,
  targetOf,
  type Target,
  type Spec,
  type UpgradeMode,
} from "../spec/types";
import { compareArguments, compareObjects, compareResource, type Comparison, type Difference } from "./adoptionDiff";
import { formatDifference } from "./formatDifference";
import { Failure } from "../status/failure";
import { isAppliedByPulumi, RELEASED_ANNOTATION } from "../clients/fieldOwners";
import type { Launch } from "../record/launch";
import { adoptionOf, ownerOf } from "../record/ownership";
import { isLaunched, launchOf } from "../record/progress";
import type { Adoption, RolloutRecord } from "../record/record";
import { restoresOf } from "../machine/desired";
import { customResourceAt, objectThatRuns } from "../drivers/objects";
import { traitsOf } from "../machine/traits";

/** What the program asks for. The objects are those after the transforms, without the Secret. */
export interface Candidate {
  spec: Spec;
  objects: Objects;
}

export interface LiveObjects {
  adoption: Adoption;
  /** Those of the component's objects that exist. */
  live: Objects;
  /** The live spec's fields that are to go. */
  dropped: Path[];
  /** What changes without a restart. */
  inPlace: Difference[];
}

export function nameOf({ apiVersion = "", kind = "", metadata }: KubernetesObject): ObjectName {
  return named({ apiVersion, kind }, metadata?.namespace ?? "", metadata?.name ?? "");
}

const titleOf = ({ kind, metadata }: KubernetesObject): string =>
  `${kind} "${metadata?.name}" in namespace ${metadata?.namespace}`;

function refusal(summary: string, next: string, details?: string[]): Failure {
  return new Failure({ summary, details, next: `${next} Nothing has been touched.` });
}

/** Whether what the record names is still deployed, with no rollout under way. */
async function isInPlace(kubernetes: KubernetesApi, { progress }: RolloutRecord): Promise<boolean> {
  if (!isLaunched(progress)) return false;
  // A submitted job has no object of its own.
  if (traitsOf(progress.launch).isSubmitted) return true;
  return (await kubernetes.get(objectThatRuns(progress.launch.target))) !== undefined;
}

function refuseHeldResource(resource: KubernetesObject): void {
  const { kind = "", metadata: { name, namespace, annotations, deletionTimestamp, ownerReferences } = {} } = resource;
  const title = `The ${titleOf(resource)}`;
  if (deletionTimestamp) throw refusal(`${title} is being deleted.`, "Wait until it has gone.");
  const [owner] = ownerReferences ?? [];
  if (owner)
    throw refusal(
      `${title} belongs to the ${owner.kind} "${owner.name}", and would be changed or deleted with it.`,
      "Delete that owner with kubectl delete --cascade=orphan first.",
    );
  if (isAppliedByPulumi(resource) && !annotations?.[RELEASED_ANNOTATION])
    throw refusal(
      `${title} was applied by Pulumi. A stack that has it as a resource would delete it, even after it is adopted.`,
      `Give that resource the option retainOnDelete, run pulumi up, remove it, and run pulumi up. Then run "kubectl annotate -n ${namespace} ${kind.toLowerCase()} ${name} ${RELEASED_ANNOTATION}=true".`,
    );
}

/** Such an object may be shared, and a destroy would delete it. */
function refuseStrangers(live: Objects, { from, spec }: Adoption): void {
  const former = from && spec ? render(spec) : {};
  const isFormer = (part: Part, object: KubernetesObject): boolean =>
    from && !spec ? isAppliedByPulumi(object) : former[part]?.metadata?.name === object.metadata?.name;
  const strangers = partsOf(live).filter(([one, object]) => one !== "resource" && !isFormer(one, object));
  // Naming the account also does away with its Role and RoleBinding.
  const [part, stranger] = strangers.find(([one]) => one === "serviceAccount") ?? strangers[0] ?? [];
  if (!stranger) return;
  throw refusal(
    `There is already a ${titleOf(stranger)}, which the program would create and a destroy would delete.`,
    part === "serviceAccount"
      ? `To use it as it is, write serviceAccount: "${stranger.metadata?.name}".`
      : "Delete it, or leave out the argument that makes it.",
  );
}

function refuseOtherKind(was: Target, target: Target): void {
  if (isSameKind(was, target)) return;
  const describe = ({ kind, managedBy }: Target): string => `a ${CLASS_NAMES[kind]} with managedBy: "${managedBy}"`;
  throw refusal(
    `"${target.name}" runs as ${describe(was)}, and cannot become ${describe(target)} without a restart.`,
    "Adopt it as it is. Then remove it from the program, run pulumi up, and add it as you want it: its state is kept in between.",
  );
}

export function liveUpgradeMode(resource: unknown): UpgradeMode {
  return (valueAt(resource, ["spec", "job", "upgradeMode"]) as UpgradeMode | undefined) ?? "stateless";
}

/** What no object shows: a restore that has not acted, and state that would be given up unasked. */
function stateDifferences(spec: Spec, live: Objects, record: RolloutRecord | undefined): Difference[] {
  if (!isJob(spec)) return [];
  // A custom resource shows its own nonce.
  const restores = restoresOf(spec).filter(({ id }) => !live.resource || id.startsWith("restore:"));
  const ofRestores = restores
    .filter(({ id }) => !record?.restores.some((used) => used.id === id))
    .map(({ id }): Difference => {
      const path = id.startsWith("nonce:") ? ["job", "savepointRedeployNonce"] : ["restore"];
      return { path, live: undefined, wanted: valueAt(spec, path) };
    });
  const mode = live.resource ? liveUpgradeMode(live.resource) : (launchOf(record)?.upgradeMode ?? "stateless");
  if (mode === "stateless" || spec.job.upgradeMode || effectiveUpgradeMode(spec) !== "stateless") return ofRestores;
  const fix = 'The next upgrade would start empty. Set it to the live value, or to "stateless" if that is meant.';
  return [...ofRestores, { path: ["job", "upgradeMode"], live: mode, wanted: undefined, fix }];
}

function retainedDifferences({ spec, objects }: Candidate, live: Objects, launch: Launch, former?: Spec): Difference[] {
  const isSame = launch.revision === revisionOf(spec, objects);
  const ofArguments = !isSame && former ? compareArguments(former, spec) : [];
  if (ofArguments.length > 0) return ofArguments;
  const differences = compareObjects(live, withLaunch(spec, objects, launch));
  if (spec.restartNonce !== undefined && spec.restartNonce !== launch.restartNonce)
    differences.push({ path: ["restartNonce"], live: launch.restartNonce, wanted: spec.restartNonce });
  if (isSame || differences.length > 0) return differences;
  const fix = "This is a hash of the arguments and the transform. Give those that the former stack gave.";
  return [{ path: ["revision"], live: launch.revision, wanted: revisionOf(spec, objects), fix }];
}

function compare(candidate: Candidate, live: Objects, adoption: Adoption, record?: RolloutRecord): Comparison {
  const { spec, objects } = candidate;
  // A session job on a cluster elsewhere gets its mode from that cluster, once it is asked.
  const upgradeMode = isJob(spec) ? (effectiveUpgradeMode(spec) ?? liveUpgradeMode(live.resource)) : undefined;
  const locations = isCluster(spec) ? stateLocationsIn({ ...spec.operatorKeys, ...configurationOf(spec) }) : undefined;
  const redeployNonce = isJob(spec) ? spec.job.savepointRedeployNonce : undefined;
  // What this library has launched has the launch's own settings, and no nonce.
  const ofLaunch = (adoption.from ? launchOf(record) : undefined) ?? { redeployNonce };
  const wanted = withLaunch(spec, objects, { ...ofLaunch, id: "", upgradeMode, locations }).resource;
  const comparison = live.resource && wanted && compareResource(live.resource, wanted.spec);
  const launch = comparison ? undefined : launchOf(record);
  const restarting = [
    ...(comparison?.restarting ?? []),
    ...(launch ? retainedDifferences(candidate, live, launch, adoption.spec) : []),
    ...stateDifferences(spec, live, record),
  ];
  return { inPlace: [], dropped: [], ...comparison, restarting };
}

async function adoptionFor(
  kubernetes: KubernetesApi,
  target: Target,
  owner: string,
  record: RolloutRecord | undefined,
): Promise<Adoption | undefined> {
  const present = ownerOf(record);
  const launch = launchOf(record);
  const unfinished = present?.urn === owner ? adoptionOf(record) : undefined;
  if (record && present && (unfinished ?? present.retained)) {
    const before = unfinished ?? { from: present.urn, spec: present.retained?.spec, keepsLaunch: true };
    const keepsLaunch = before.keepsLaunch && (await isInPlace(kubernetes, record));
    if (keepsLaunch && launch) refuseOtherKind(launch.target, target);
    return { ...before, keepsLaunch };
  }
  if (present && (present.urn !== owner || launch)) return undefined;
  const resource = traitsOf({ target }).hasCustomResource ? await kubernetes.get(customResourceAt(target)) : undefined;
  if (!resource) return undefined;
  refuseHeldResource(resource);
  return { keepsLaunch: true };
}

/** Absent if there is nothing that `adopt` applies to, which leaves the name to the usual checks. */
export async function findLiveObjects(
  kubernetes: KubernetesApi,
  candidate: Candidate,
  owner: string,
  record: RolloutRecord | undefined,
): Promise<LiveObjects | undefined> {
  const target = targetOf(candidate.spec);
  const adoption = await adoptionFor(kubernetes, target, owner, record);
  if (!adoption) return undefined;
  const found = partsOf(candidate.objects)
    .filter(([, object]) => !holdsUnknown(nameOf(object)))
    .map(async ([part, object]) => [part, await kubernetes.get(nameOf(object))]);
  const live = Object.fromEntries(await Promise.all(found)) as Objects;

  const isComparable = adoption.keepsLaunch && !holdsUnknown(candidate);
  const { restarting, dropped, inPlace }: Comparison = isComparable
    ? compare(candidate, live, adoption, record)
    : { restarting: [], dropped: [], inPlace: [] };
  if (restarting.length > 0) {
    throw refusal(
      `Adopting "${target.name}" in namespace ${target.namespace} would restart it, as the program differs from what runs:`,
      "Adopt it as it runs, and make these changes in a later pulumi up.",
      restarting.map(formatDifference),
    );
  }
  // An unfinished adoption may have made some of them.
  if (!adoptionOf(record)) refuseStrangers(live, adoption);
  return { adoption, live, dropped, inPlace };
}
