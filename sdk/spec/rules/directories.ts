// Whether the directories that hold state can be written, and outlive a pod.
import { hasHighAvailability, KEYS, spellingsOf, upgradeModeOf } from "../configuration";
import { holdsUnknown } from "../marks";
import { isCluster, isJob, ROLES, type Configuration, type Spec } from "../types";
import { transientHolder } from "../volumes";
import {
  clusterOf,
  effectiveConfiguration,
  POD_TEMPLATES,
  when,
  WHOLE_CONFIGURATION,
  type Fault,
  type Rule,
} from "./rule";

interface Directory {
  option: string;
  key: string;
  value: string;
}

export function directoriesIn(configuration: Configuration): Directory[] {
  const options = [KEYS.checkpointDirectory, KEYS.savepointDirectory];
  return [...options, ...(hasHighAvailability(configuration) ? [KEYS.haDirectory] : [])].flatMap((option) => {
    const key = spellingsOf(option).find((spelling) => configuration[spelling]);
    return key ? [{ option, key, value: configuration[key]?.trim() ?? "" }] : [];
  });
}

/** Where the user wrote a directory. A session job may have it from its cluster. */
export function targetOf(spec: Spec, { key, value }: Directory): Pick<Fault, "path" | "value"> {
  if (spec.flinkConfiguration?.[key] !== undefined) return { path: ["flinkConfiguration", key], value };
  if (isCluster(spec)) return { path: ["storage", "directory"], value: spec.storage?.directory ?? value };
  return { path: ["job", "upgradeMode"], value: upgradeModeOf(spec) };
}

export const directoryRules: Rule[] = [
  {
    id: "valid-checkpoint-directory",
    severity: "error",
    reason: "Flink refuses a checkpoint directory that has no scheme or is the root of its file system.",
    fix: 'Write it like "s3://bucket/checkpoints" or "file:///mnt/checkpoints".',
    reads: [],
    check: (spec) =>
      spellingsOf(KEYS.checkpointDirectory).flatMap((key) => {
        const value = spec.flinkConfiguration?.[key];
        if (typeof value !== "string") return [];
        const at = { path: ["flinkConfiguration", key], value };
        return [
          ...when(/^(\/|[\w.][^:$]*$)/.test(value) && !holdsUnknown(value), {
            ...at,
            problem: "It has no scheme.",
            fix: value.startsWith("/") ? `Write "file://${value}".` : `Write it like "s3://${value}/checkpoints".`,
          }),
          ...when(/^[\w+.-]+:\/\/[^/$]*\/?$/.test(value), {
            ...at,
            problem: "Flink does not write checkpoints to the root.",
            fix: 'Add a folder, such as "/checkpoints".',
          }),
        ];
      }),
  },
  {
    id: "state-outlives-the-pod",
    severity: "error",
    reason: "State in a container's file system or an emptyDir is lost with the pod, which every upgrade replaces.",
    fix: "Keep it in an object store, or on a PersistentVolumeClaim that all pods mount.",
    reads: [...WHOLE_CONFIGURATION, ...POD_TEMPLATES, "job.upgradeMode"],
    check: (spec, context) => {
      const cluster = clusterOf(spec, context);
      const configuration = effectiveConfiguration(spec, context);
      if (!cluster || Object.keys(configuration).some((key) => key.includes("pod-template-file"))) return [];
      const isStateful = isJob(spec) && (upgradeModeOf(spec) ?? "stateless") !== "stateless";
      const faults = directoriesIn(configuration).flatMap((directory) => {
        // A cluster answers for its HA directory, and a job that keeps state for the others.
        const isHa = directory.option === KEYS.haDirectory;
        const scheme = configuration["fs.default-scheme"] ? "file:" : "(?:file:)?";
        const path = new RegExp(`^${scheme}/*(/.*)`).exec(directory.value)?.[1];
        if (!path || holdsUnknown(path) || !(isHa ? isCluster(spec) : isStateful)) return [];
        const holder = (isHa ? ["jobManager" as const] : ROLES)
          .map((role) => transientHolder(cluster, role, path))
          .find(Boolean);
        return when(holder, {
          ...targetOf(spec, directory),
          problem: `"${directory.key}" is in ${holder}, which is lost with the pod.`,
          fix: "Use an object store, or mount a PersistentVolumeClaim there in all pods.",
          ...(!isStateful && { severity: "warning" }),
        });
      });
      // Directories that come from one argument are one mistake.
      return faults.filter(({ path }, index) => faults.findIndex((one) => String(one.path) === String(path)) === index);
    },
  },
];
