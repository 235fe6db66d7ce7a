// Lets every rule see a script's settings as the arguments that they stand for, and puts its faults at their lines.
import { upgradeModeOf } from "../configuration";
import { holdsUnknown } from "../marks";
import { READ_AT_CLUSTER_START } from "../options";
import { sqlSettingsOf, withSqlSettings, type SqlSetting } from "../sqlSettings";
import { formatPath } from "../tree";
import { isJob, type JobSpec, type Spec } from "../types";
import { ROLLOUT_KEYS } from "./manager";
import type { Fault, Rule, RuleContext } from "./rule";

/** In order of precedence. */
export const PARALLELISM_KEYS = ["table.exec.resource.default-parallelism", "parallelism.default"];

/** The cluster or the operator has read these before the script runs. */
const READ_BEFORE_SCRIPT =
  /^(high-availability|kubernetes|job\.autoscaler|rest|web|blob|heartbeat|pekko|akka|s3|fs|gs|presto\.s3|security|scheduler-mode|jobmanager\.scheduler)(\.|$)/;

export const isReadBeforeScript = (key: string): boolean =>
  READ_AT_CLUSTER_START.test(key) || READ_BEFORE_SCRIPT.test(key);

export function atLine(line: number | undefined, problem: string, fix: string): Fault {
  return { path: ["job", "sql"], problem: `Line ${line} ${problem}`, fix };
}

export function atSetting({ line, key }: SqlSetting, { problem, fix, severity }: Omit<Fault, "path">): Fault {
  return { ...atLine(line, `sets "${key}". ${problem}`, fix), severity };
}

export function parallelismSetting(settings: readonly SqlSetting[]): SqlSetting | undefined {
  return PARALLELISM_KEYS.map((key) => settings.find((one) => one.key === key && Number(one.value) > 0)).find(Boolean);
}

function asArguments(spec: JobSpec, settings: SqlSetting[]): JobSpec {
  const flinkConfiguration = withSqlSettings(spec.flinkConfiguration ?? {}, settings);
  const parallelism = Number(parallelismSetting(settings)?.value);
  // The arguments alone decide how the job is upgraded.
  const job = { ...spec.job, upgradeMode: upgradeModeOf(spec), ...(parallelism > 0 && { parallelism }) };
  return spec.kind === "application" && parallelism > 0
    ? { ...spec, flinkConfiguration, job, taskManager: { ...spec.taskManager, replicas: undefined } }
    : { ...spec, flinkConfiguration, job };
}

interface Overlay {
  spec: JobSpec;
  settings: SqlSetting[];
  /** The setting that each argument stands for. */
  places: Map<string, SqlSetting | undefined>;
}

function overlayOf(spec: JobSpec, context: RuleContext): Overlay {
  const settings = sqlSettingsOf(spec, context.cluster).filter(
    ({ key }) => !isReadBeforeScript(key) && !ROLLOUT_KEYS.test(key),
  );
  const places = new Map<string, SqlSetting | undefined>([
    ...settings.map((setting) => [formatPath(["flinkConfiguration", setting.key]), setting] as const),
    ["job.parallelism", parallelismSetting(settings)],
  ]);
  return { spec: asArguments(spec, settings), settings, places };
}

/** The same for every rule. */
const overlays = new WeakMap<Spec, Overlay>();

/** The faults that a rule finds only with the script's settings. `known` are those that it finds without. */
export function scriptFaults(rule: Rule, spec: Spec, context: RuleContext, known: readonly Fault[]): Fault[] {
  if (rule.ignoresScript || !isJob(spec) || !spec.job.sql) return [];
  const overlay = overlays.get(spec) ?? overlayOf(spec, context);
  overlays.set(spec, overlay);
  const { settings, places } = overlay;
  if (settings.length === 0) return [];
  const said = new Set(known.map(({ path }) => formatPath(path)));
  return rule.check(overlay.spec, { ...context, sqlSettings: settings }).flatMap((fault) => {
    const setting = places.get(formatPath(fault.path));
    if (setting) return holdsUnknown(fault.value) ? [] : [atSetting(setting, fault)];
    return said.has(formatPath(fault.path))
      ? []
      : [{ ...fault, problem: `With the script's settings: ${fault.problem}` }];
  });
}
