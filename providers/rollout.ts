// Runs before any of a job's objects change. It checks the new version, stops the old, and says what to start from.
import type { dynamic } from "@pulumi/pulumi";
import { render } from "../sdk/render";
import { withLaunch } from "../sdk/render/launch";
import type { Objects } from "../sdk/render/objects";
import { changedFields, refusedChange, restartingFields } from "../sdk/spec/changes";
import { digest } from "../sdk/spec/digest";
import { holdsUnknown, UNKNOWN } from "../sdk/spec/marks";
import { effectiveUpgradeMode, savepointFormatOf } from "../sdk/spec/stateDefaults";
import { withValueAt } from "../sdk/spec/tree";
import { isJob, targetOf, type Configuration, type Target, type Spec } from "../sdk/spec/types";
import { checkVersion } from "../sdk/check/check";
import { rollOutCluster } from "../sdk/lifecycle/clusterRollout";
import type { ClusterWorld } from "../sdk/lifecycle/clusterWorld";
import { checkFailure, Failure } from "../sdk/status/failure";
import { ADOPTION, previewChange, previewStart, type PreviewMessage } from "../sdk/preview/preview";
import { ifReachable, operate, type CommonProps } from "./operation";
import { EMPTY_RECORD, sharesRecord, type Launch, type RolloutRecord } from "../sdk/record/record";
import { lostRecord, recordOrRecovered, recoveredRecord } from "../sdk/lifecycle/recovery";
import { reusedIdRefusal, withUsed } from "../sdk/machine/restores";
import { ownRecord, rollOut } from "../sdk/lifecycle/rollout";
import { isAsWished } from "../sdk/lifecycle/rolloutDecision";
import { searchAs } from "../sdk/storage/searchTemplate";
import { shipFiles } from "../sdk/artifacts/shipping";
import { mayNotFitState } from "../sdk/preview/sqlChange";
import { storeVolumeOf } from "../sdk/artifacts/storeServer";
import { sessionJobManager, Submitter } from "../sdk/drivers/submission";
import {
  inheritedUpgradeMode,
  restoresOf,
  turnsStatelessUnasked,
  desiredFor,
  desiredOf,
  type Desired,
} from "../sdk/machine/desired";
import { isGone } from "../sdk/drivers/workload";
import type { NewVersion } from "../sdk/lifecycle/world";

export interface RolloutInputs extends CommonProps {
  spec: Spec;
  /** The objects that a `transform` has changed. The others are rendered again from the spec, which keeps state small. */
  transformed?: Objects;
  claimed: Target[];
  trouble: string;
  /** Whether Pulumi, told to retain the ConfigMap, will not delete it when it replaces it. */
  retainsConfigMap?: boolean;
  /** Whether the Claim adopts what runs, which in a preview the record does not yet say. */
  isAdopted?: boolean;
}

export type RolloutOutputs = Pick<RolloutInputs, "format" | "owner" | "spec" | "trouble"> & {
  launch: Launch;
  storeVolume?: string;
};

const STATELESS_UNASKED = {
  summary: "The job has kept its state so far, and would lose it where it is now to run, as there is no storage.",
  next: 'Add storage to its cluster, or set job.upgradeMode: "stateless" if that is meant. Nothing has been stopped.',
};

function objectsOf({ spec, transformed }: RolloutInputs): Objects {
  return { ...render(spec), ...transformed };
}

/** For a preview, in which anything in the spec may be unknown, and a session job's cluster is not asked. */
function desiredInPreview(inputs: RolloutInputs, old?: Launch): Desired {
  const { spec } = inputs;
  const desired = holdsUnknown([spec, inputs.transformed])
    ? desiredOf(spec, UNKNOWN)
    : desiredFor(spec, objectsOf(inputs));
  const inherits = isJob(spec) && !effectiveUpgradeMode(spec);
  return inherits ? { ...desired, upgradeMode: old ? inheritedUpgradeMode(old.locations) : "savepoint" } : desired;
}

/** A launch whose record has no restart revision gets that of the spec that it was started with. */
function withRestartRevision(record: RolloutRecord, olds?: RolloutOutputs): RolloutRecord {
  const { launch } = record;
  if (!olds || launch?.place.managedBy !== "operator" || launch.restartRevision) return record;
  const { revision, restartRevision } = desiredFor(olds.spec, render(olds.spec));
  return revision === launch.revision ? { ...record, launch: { ...launch, restartRevision } } : record;
}

function refuseReusedRestore(record: RolloutRecord, desired: Desired, olds?: RolloutOutputs): void {
  const refusal = !holdsUnknown(desired.restores) && reusedIdRefusal(record, desired, olds && restoresOf(olds.spec));
  if (refusal) throw checkFailure(refusal);
}

/** What restarts nothing, and is noted all the same. */
const inPlaceOf = (spec: Spec): unknown[] => [
  savepointFormatOf(spec),
  isJob(spec) && Boolean(spec.job.allowNonRestoredState),
];

function announce({ report }: ClusterWorld, forecast: PreviewMessage | undefined): void {
  if (forecast) report[forecast.dropsState ? "warn" : "info"](forecast.message);
  if (forecast?.note) report.info(forecast.note);
}

export async function inheritedConfiguration(world: ClusterWorld, spec: Spec): Promise<Configuration> {
  return spec.kind === "sessionJob" ? (await sessionJobManager(world, spec)).configuration() : {};
}

/** Gives whatever runs without a record one again. Returns the last launch if its record is gone and so is its job. */
async function recover(
  world: ClusterWorld,
  { owner, spec }: RolloutInputs,
  olds?: RolloutOutputs,
): Promise<Launch | undefined> {
  const place = targetOf(spec);
  const own = await ownRecord(world, place, owner);
  if (own.isHome || own.adoption) return undefined;
  // Any other kind of job has an object, for which the Claim has looked.
  if (!olds && (spec.kind !== "sessionJob" || spec.managedBy !== "pulumi")) return undefined;
  const remembered = olds && { launch: olds.launch, restores: restoresOf(olds.spec) };
  const found = await recordOrRecovered(world, { place: olds?.launch.place ?? place, owner }, remembered);
  if (!remembered || found?.launch) return undefined;
  await world.writeRecord(place, withUsed(own, remembered.restores));
  return remembered.launch;
}

async function roll(world: ClusterWorld, inputs: RolloutInputs, olds?: RolloutOutputs): Promise<RolloutOutputs> {
  const { format, owner, spec, trouble } = inputs;
  const objects = objectsOf(inputs);
  const inherited = await inheritedConfiguration(world, spec);
  const desired = desiredFor(spec, objects, inherited);
  const lost = await recover(world, inputs, olds);
  const former = olds?.launch.place;
  const claimed = [
    ...inputs.claimed,
    ...(former && !inputs.claimed.some((one) => sharesRecord(one, former)) ? [former] : []),
  ];
  const record = withRestartRevision(await ownRecord(world, desired.place, owner), olds);
  await world.writeRecord(desired.place, record);

  refuseReusedRestore(record, desired, olds);
  const last = record.launch ?? olds?.launch;
  if (last && turnsStatelessUnasked(spec, desired, last, record)) throw new Failure(STATELESS_UNASKED);

  const storeVolume = await storeVolumeOf(world, spec);
  await shipFiles(world, spec);
  // Even a job that has died meanwhile is left for the next run, when its objects are in the stack.
  if (record.adoption?.keepsLaunch && record.launch)
    return { format, owner, spec, trouble, launch: record.launch, storeVolume };
  const submitter =
    spec.kind === "sessionJob" && spec.managedBy === "pulumi" ? new Submitter(world, spec, inherited) : undefined;
  const version: NewVersion = {
    check: (launch) =>
      submitter && !desired.isSuspended
        ? submitter.check()
        : checkVersion(world, spec, withLaunch(spec, objects, launch)),
    search: (search) => searchAs(world, spec, objects, search),
    submit: (launch) => submitter?.submit(launch) ?? Promise.resolve({ status: "accepted" }),
    createSuspended: async (launch, fieldManager) => {
      const { resource } = withLaunch(spec, objects, { ...launch, id: "none" });
      if (resource)
        await world.kubernetes.apply(withValueAt(resource, ["spec", "job", "state"], "suspended"), { fieldManager });
    },
  };
  const isIgnoredByOperator =
    olds && changedFields(olds.spec, spec).length > 0 && restartingFields(olds.spec, spec).length === 0;
  try {
    const launch = await (isJob(spec) ? rollOut : rollOutCluster)(world, {
      owner,
      desired,
      version,
      claimed,
      lost,
      isIgnoredByOperator,
    });
    if (inputs.retainsConfigMap && objects.configMap && olds && launch.id !== olds.launch.id)
      await world.removeIfOutdated(objects.configMap);
    return { format, owner, spec, trouble, launch: { ...launch, restore: undefined }, storeVolume };
  } finally {
    await submitter?.close();
  }
}

export const rolloutProvider = {
  check: (olds: Partial<RolloutInputs>, news: RolloutInputs): Promise<dynamic.CheckResult<RolloutInputs>> =>
    operate(
      news,
      async (world) => {
        const refusal = olds.spec && refusedChange(olds.spec, news.spec);
        if (refusal) return { failures: [{ property: "", reason: refusal }] };
        if (olds.spec) return {};
        const place = targetOf(news.spec);
        const record = holdsUnknown([place, news.connection])
          ? undefined
          : await world.readRecord(place).catch(() => undefined);
        const desired = desiredInPreview(news, record?.launch);
        if (record) refuseReusedRestore(record, desired);
        announce(world, news.isAdopted ? ADOPTION : previewStart(news.spec, desired, record));
        return {};
      },
      { isImpatient: true },
    ),

  /** Also reads the record: after a killed run, the cluster is not what Pulumi's state says. */
  diff: (_id: string, olds: RolloutOutputs, news: RolloutInputs): Promise<dynamic.DiffResult> =>
    operate(
      news,
      async (world) => {
        const desired = desiredInPreview(news, olds.launch);
        const read = await ifReachable(news, world, () => world.readRecord(olds.launch.place));
        const assumed = recoveredRecord(EMPTY_RECORD, olds.launch, restoresOf(olds.spec));
        const isLost =
          read &&
          !read.value?.launch &&
          (await ifReachable(news, world, () => isGone(world, olds.launch.place)))?.value;
        const record = withRestartRevision(
          read?.value?.launch ? read.value : isLost ? lostRecord(assumed) : assumed,
          olds,
        );
        refuseReusedRestore(record, desired, olds);
        if (!holdsUnknown(news.spec) && turnsStatelessUnasked(news.spec, desired, record.launch ?? olds.launch, record))
          throw new Failure(STATELESS_UNASKED);
        const isTroubled = news.trouble !== olds.trouble && news.trouble !== "" && news.trouble !== UNKNOWN;
        // A refresh passes the inputs of the run that adopted it.
        const isAdopting = news.isAdopted && (record.adoption ?? record.owner !== news.owner);
        announce(world, isAdopting ? ADOPTION : previewChange(olds.spec, news.spec, desired, record, isTroubled));
        const warning = mayNotFitState(olds.spec, news.spec, desired, record);
        if (warning) world.report.warn(warning);

        const { step, launch } = record;
        const storeVolume = read && (await storeVolumeOf(world, news.spec));
        if (storeVolume && storeVolume !== olds.storeVolume) return { changes: true };
        const isSettled =
          step === "launched" && launch?.id === olds.launch.id && !launch.fault && !(read && !read.value?.launch);
        const isKeptAsItIs =
          launch?.upgradeMode === desired.upgradeMode && digest(inPlaceOf(olds.spec)) === digest(inPlaceOf(news.spec));
        return { changes: isTroubled || !isSettled || !isAsWished(record, desired) || !isKeptAsItIs };
      },
      { isImpatient: true },
    ),

  create: (inputs: RolloutInputs): Promise<dynamic.CreateResult<RolloutOutputs>> =>
    operate(inputs, async (world) => ({ id: world.newId(), outs: await roll(world, inputs) })),

  update: (_id: string, olds: RolloutOutputs, news: RolloutInputs): Promise<dynamic.UpdateResult<RolloutOutputs>> =>
    operate(news, async (world) => ({ outs: await roll(world, news, olds) })),
};
