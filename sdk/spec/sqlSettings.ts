// What a script's SET statements leave in force for its job. They win over flinkConfiguration.
import { KEYS } from "./configuration";
import { holdsUnknown, UNKNOWN } from "./marks";
import { optionOf } from "./options";
import { LONGEST_SCRIPT, parseSql, SQL_VARIABLE, type SqlScript } from "./sql";
import { isCluster, isJob, type ClusterSpec, type Configuration, type Spec } from "./types";
import { NEWEST_VERSION } from "./versions";

export interface SqlSetting {
  key: string;
  value: string;
  line: number;
  /** The line of a RESET that comes too late to undo it. */
  resetAt?: number;
}

const scripts = new WeakMap<object, SqlScript>();

/** Absent if there is none, or it is unknown or too long. Every rule asks, so the answer is kept. */
export function scriptOf(spec: Spec): SqlScript | undefined {
  const sql = isJob(spec) ? spec.job.sql : undefined;
  if (sql?.script === undefined || scripts.has(sql)) return sql && scripts.get(sql);
  if (Buffer.byteLength(sql.script) > LONGEST_SCRIPT || holdsUnknown(sql.script)) return undefined;
  scripts.set(sql, parseSql(sql.script));
  return scripts.get(sql);
}

/** One name for all of an option's names. */
export const currentNameOf = (key: string): string => optionOf(key, NEWEST_VERSION)?.key ?? key;

/** `cluster` is the one whose variables are filled in, where it is known. */
export function sqlSettingsOf(spec: Spec, cluster?: ClusterSpec): SqlSetting[] {
  const { env } = (isCluster(spec) ? spec : cluster) ?? {};
  const valueOf = (_variable: string, name: string): string => (typeof env?.[name] === "string" ? env[name] : UNKNOWN);
  // Settings before the first statement become the environment's own, which a later RESET does not reach.
  const [early, late] = [new Map<string, SqlSetting>(), new Map<string, SqlSetting>()];
  let settings = early;
  for (const step of scriptOf(spec)?.steps ?? []) {
    if (step.kind === "set") {
      settings.set(step.key, { key: step.key, value: step.text.replace(SQL_VARIABLE, valueOf), line: step.line });
    } else if (step.kind === "reset") {
      settings.delete(step.key);
      const kept = early.get(step.key);
      if (kept) kept.resetAt = step.line;
    } else settings = late;
  }
  return [...new Map([...early, ...late]).values()];
}

/** The configuration with the settings over it, under whichever name each has a key. */
export function withSqlSettings<T>(
  configuration: Record<string, T>,
  settings: readonly SqlSetting[],
): Record<string, T | string> {
  const names = new Set(settings.map(({ key }) => currentNameOf(key)));
  const kept = Object.entries(configuration).filter(([key]) => !names.has(currentNameOf(key)));
  const own: Configuration = Object.fromEntries(settings.map(({ key, value }) => [key, value]));
  return { ...Object.fromEntries(kept), ...own };
}

/** With the directory that the script sends checkpoints to, which is where the job's newest state will be. */
export function withSqlCheckpoints(configuration: Configuration, spec: Spec): Configuration {
  const moves = ({ key, value }: SqlSetting): boolean =>
    currentNameOf(key) === KEYS.checkpointDirectory && !holdsUnknown(value);
  return withSqlSettings(configuration, sqlSettingsOf(spec).filter(moves));
}
