// Carries out one of the machine's actions through the launch's driver, and returns what that has found.
import { withTrialSecret } from "../check/trialSecret";
import type { Refusal, Version, RefuseIfChanged } from "../drivers/driver";
import type { Action, Ending } from "../machine/decision";
import type { Observed, SubmitResult } from "../machine/observed";
import { isOfStack } from "../machine/clusterJobs";
import type { Launch } from "../record/launch";
import { traitsOf } from "../machine/traits";
import { launchOf } from "../record/progress";
import { isRehearsed } from "../render/rehearsal";
import type { Search } from "../render/searchPod";
import type { Target } from "../spec/types";
import { searchAs } from "../storage/searchTemplate";
import type { Context } from "./context";
import { keepStable, readStableVersion } from "./stableVersion";

type Found = Partial<Observed>;

function versionIn({ version }: Context): Version {
  if (!version) throw new TypeError("Only a rollout has a version to check, search with or start.");
  return version;
}

/** The version as short-lived pods run it. */
async function trialVersionIn(context: Context): Promise<Version> {
  const version = versionIn(context);
  const { spec, objects } = version;
  if (!(await context.trialSecret?.createIfNeeded())) return version;
  return { ...version, spec: withTrialSecret(spec, spec), objects: withTrialSecret(objects, spec) };
}

async function search(context: Context, query: Search, { searches }: Observed): Promise<Found> {
  const { spec, objects } = await trialVersionIn(context);
  const result = await searchAs(context.clients, spec, objects, query);
  return { searches: [...searches, { search: query, result }] };
}

/** After a rollback, the stack remembers the version that failed, and not the one that runs. */
async function versionThatRuns(context: Context, target: Target): Promise<Version["running"]> {
  const running = launchOf(context.records.lastKnown(target));
  if (!running?.rollback) return versionIn(context).running;
  return readStableVersion(context.clients.kubernetes, target, running.revision);
}

/** Both pods are waited for, so that neither is left behind. */
async function check(
  context: Context,
  { launch, skipsCheckPod, search: query, rehearsal }: Extract<Action, { do: "check" }>,
  observed: Observed,
): Promise<Found> {
  const [driver, version] = [context.drivers.of(launch.target), await trialVersionIn(context)];
  const [checked, searched] = await Promise.allSettled([
    driver.check(version, launch, { skipsCheckPod }),
    query && search(context, query, observed),
  ]);
  if (checked.status === "rejected") throw checked.reason;
  if (searched.status === "rejected") throw searched.reason;
  if (rehearsal && isRehearsed(version.spec))
    await driver.rehearse({ ...version, running: await versionThatRuns(context, launch.target) }, launch, rehearsal);
  return { ...searched.value, isChecked: true, waitingSince: undefined };
}

async function observeJobs({ records, drivers }: Context, cluster: Target, owner: string | undefined): Promise<Found> {
  const jobs: Observed["jobs"] = [];
  for (const record of await records.list(cluster.namespace, cluster.name)) {
    const launch = launchOf(record);
    if (!launch) continue;
    const driver = drivers.of(launch.target);
    const status = owner && isOfStack(record, owner) ? await driver.observe(launch) : undefined;
    const hasCustomResource = status
      ? status.operator !== undefined
      : traitsOf(launch).hasCustomResource && (await driver.exists(launch.target));
    jobs.push({ record, jobId: status?.jobId, hasCustomResource });
  }
  return { jobs };
}

function submit(context: Context, launch: Launch): Promise<SubmitResult> {
  const submitting = context.drivers.of(launch.target).submit?.(versionIn(context), launch);
  if (!submitting) throw new TypeError(`The driver of "${launch.target.name}" submits nothing.`);
  return submitting;
}

function noteRefusal({ clients }: Context, cause: Refusal, { refusal }: Observed): Found {
  const lastAt = clients.now();
  return { refusal: cause && { cause, firstAt: refusal?.firstAt ?? lastAt, lastAt } };
}

export async function perform(
  context: Context,
  action: Exclude<Action, Ending | { do: "changeOthers" }>,
  observed: Observed,
  refuseIfChanged: RefuseIfChanged,
): Promise<Found> {
  const { drivers } = context;
  switch (action.do) {
    case "continue":
      return {};
    case "observe":
      return { status: await drivers.of(action.launch.target).observe(action.launch, action) };
    case "observeJobs":
      return observeJobs(context, action.cluster, action.owner);
    case "findLaunch":
      return { unrecorded: { live: await drivers.of(action.target).findLaunch(action.target, action.remembered) } };
    case "check":
      return check(context, action, observed);
    case "keepStable":
      return { stable: { isKept: await keepStable(context, versionIn(context), action.launch) } };
    case "search":
      return search(context, action.search, observed);
    case "savepoint":
      return noteRefusal(
        context,
        await drivers.of(action.launch.target).savepoint(action.job, action.request),
        observed,
      );
    case "cancel":
      return noteRefusal(context, await drivers.of(action.launch.target).cancel(action.job), observed);
    case "remove":
      await drivers.of(action.launch.target).remove(action.launch, action.haData, refuseIfChanged, action.heldCluster);
      return { isRemoved: true };
    case "hold": {
      const { launch } = action;
      return { hold: { launch, obstacle: await drivers.of(launch.target).hold?.(versionIn(context), launch) } };
    }
    case "preventRestart":
      await drivers.of(action.launch.target).preventRestart?.(action.launch);
      return { isRemoved: true };
    case "handOver":
      return { runningAt: await drivers.of(action.launch.target).handOver?.(action.launch, refuseIfChanged) };
    case "removeHeld":
      await drivers.of(action.target).removeHeld?.(action.target, action.clusterId, refuseIfChanged);
      return {};
    case "removeGraph":
      await drivers.of(action.launch.target).removeGraph?.(action.launch);
      return {};
    case "clearHaData":
      await drivers.of(action.target).removeWarmClusters?.(action.target, refuseIfChanged, action.heldCluster);
      await drivers.of(action.target).clearHaData(action.target);
      return { haDataClearedAt: [...observed.haDataClearedAt, action.target] };
    case "createSuspended":
      await drivers
        .of(action.launch.target)
        .createSuspended?.(versionIn(context), action.launch, action.fieldManager, action.choices);
      return { isCreatedSuspended: true };
    case "submit":
      return { submissions: [...observed.submissions, await submit(context, action.launch)] };
    case "wait":
      return { endOfWait: await drivers.of(action.live.launch.target).wait(action.live, action.options) };
  }
}
