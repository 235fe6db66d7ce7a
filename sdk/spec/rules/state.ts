import { hasHighAvailability, KEYS, lookUp, stateLocationsIn, upgradeModeOf } from "../configuration";
import { holdsUnknown } from "../marks";
import { allowsNonRestoredState, effectiveUpgradeMode } from "../stateDefaults";
import { valueAt } from "../tree";
import { isCluster, isJob, ROLES, type Configuration, type JobSpec, type Spec } from "../types";
import { transientHolder } from "../volumes";
import {
  atKey,
  clusterOf,
  effectiveConfiguration,
  isOmitted,
  launchConfiguration,
  POD_TEMPLATES,
  when,
  WHOLE_CONFIGURATION,
  type Fault,
  type Rule,
  type RuleContext,
} from "./rule";

const URI = /^[a-z][\w+.-]*:\/\S*$/i;
const ZOOKEEPER_QUORUM = ["high-availability.zookeeper.quorum", "recovery.zookeeper.quorum"];
const OLDER_HA_DIRECTORIES = ["high-availability.zookeeper.storageDir", "recovery.zookeeper.storageDir"];
const KEYS_THAT_TAKE_SAVEPOINTS = [
  "kubernetes.operator.periodic.savepoint.interval",
  "kubernetes.operator.job.upgrade.last-state.max.allowed.checkpoint.age",
];

/** How to supply a key that is missing. */
function supply(key: string, spec: Spec, { isManifest }: RuleContext): string {
  const where = isCluster(spec) ? "" : " on the cluster";
  const fix = isManifest ? `Set "${key}"${where}.` : `Add storage${where}, or set "${key}".`;
  return spec.managedBy === "pulumi"
    ? fix
    : `${fix} If the operator's own configuration sets it, repeat that setting in operatorConfiguration.`;
}

/** The first argument that makes the job take savepoints. */
function savepointUser(spec: JobSpec, configuration: Configuration): Pick<Fault, "path" | "value"> | undefined {
  const { savepointTriggerNonce } = spec.job;
  if (upgradeModeOf(spec) === "savepoint") return { path: ["job", "upgradeMode"], value: "savepoint" };
  if (spec.onDelete === "savepoint") return { path: ["onDelete"], value: "savepoint" };
  if (spec.managedBy === "pulumi") return undefined;
  if (savepointTriggerNonce !== undefined)
    return { path: ["job", "savepointTriggerNonce"], value: savepointTriggerNonce };
  const key = KEYS_THAT_TAKE_SAVEPOINTS.find((one) => one in configuration);
  return key ? atKey(spec, key) : undefined;
}

/** For a job that counts as stateless: a checkpoint directory that the defaults do not see, or cannot follow to its volume. */
function directoryThatMayLast(spec: JobSpec, context: RuleContext): string | undefined {
  const configuration = effectiveConfiguration(spec, context);
  const ofExtraSpec = lookUp(
    valueAt(spec, ["extraSpec", "flinkConfiguration"]) as Configuration | undefined,
    KEYS.checkpointDirectory,
  );
  const directory = ofExtraSpec ?? lookUp(configuration, KEYS.checkpointDirectory);
  if (typeof directory !== "string" || holdsUnknown(directory) || /^(file:)?\/+tmp(\/|$)/.test(directory))
    return undefined;

  const cluster = clusterOf(spec, context);
  const path = /^(?:file:)?\/*(\/.*)/.exec(directory)?.[1];
  const isMounted = cluster && path && !ROLES.some((role) => transientHolder(cluster, role, path));
  const hasUnseenPods =
    context.isTransformed || Object.keys(configuration).some((key) => key.includes("pod-template-file"));
  return (ofExtraSpec && !path) || isMounted || hasUnseenPods ? directory : undefined;
}

export const stateRules: Rule[] = [
  {
    id: "valid-storage",
    severity: "error",
    reason: "State needs one place that Flink can write to.",
    fix: "Give either a directory with a scheme or a claimName.",
    reads: ["storage"],
    check: (spec) => {
      if (!isCluster(spec) || !spec.storage) return [];
      const { directory, claimName, accessMode } = spec.storage;
      return [
        ...when(accessMode !== undefined && claimName === undefined, {
          path: ["storage", "accessMode"],
          value: accessMode,
          problem: "Only a claim has an access mode.",
          fix: "Remove it.",
        }),
        ...when((directory === undefined) === (claimName === undefined), {
          path: ["storage"],
          problem: "It needs exactly one of directory and claimName.",
          fix: 'Write { directory: "s3://bucket/flink" } or { claimName: "flink-state" }.',
        }),
        ...when(directory !== undefined && !URI.test(directory), {
          path: ["storage", "directory"],
          value: directory,
          problem: "It needs a scheme, and cannot hold spaces.",
          fix: 'Write it like "s3://bucket/flink", or "file:///mnt/state" for a volume that podTemplate mounts.',
        }),
      ];
    },
  },
  {
    id: "valid-restore",
    severity: "error",
    reason: "A restore without a whole path cannot find its state.",
    fix: "Give the savepoint's whole path.",
    reads: ["job.initialSavepointPath"],
    check: (spec, context) => {
      // The operator minds only a nonce that is new, which one manifest does not show.
      if (!isJob(spec) || context.isManifest) return [];
      const from = spec.restore?.from;
      return [
        ...when(from !== undefined && !["empty", "latest"].includes(from) && !URI.test(from) && !from.startsWith("/"), {
          path: ["restore", "from"],
          value: from,
          problem: "It is not the path of a savepoint or checkpoint.",
          fix: 'Give the whole path, such as "s3://bucket/savepoint-1a2b3c-4d5e", "latest" for the newest in storage, or "empty" to drop the state.',
        }),
        ...when(
          from === "latest" &&
            effectiveUpgradeMode(spec) === "stateless" &&
            !isOmitted(context, "storage") &&
            !isOmitted(context, "flinkConfiguration"),
          {
            path: ["restore", "from"],
            value: from,
            problem: "The job is stateless, so it has no state of its own to look for.",
            fix: 'Add storage, and leave job.upgradeMode out or set it to "savepoint".',
          },
        ),
        ...when(spec.job.savepointRedeployNonce !== undefined && !spec.job.initialSavepointPath, {
          path: ["job", "savepointRedeployNonce"],
          value: spec.job.savepointRedeployNonce,
          problem: "It redeploys from job.initialSavepointPath, which is not set.",
          fix: "Set that too, or remove the nonce.",
        }),
      ];
    },
  },
  {
    id: "stateful-job-has-directories",
    severity: "error",
    reason: "A job cannot carry its state over an upgrade without somewhere to write it.",
    fix: "Add storage, or set the checkpoint and savepoint directories.",
    reads: [...WHOLE_CONFIGURATION, "job.upgradeMode", "managedBy"],
    check: (spec, context) => {
      if (!isJob(spec) || !clusterOf(spec, context)) return [];
      const configuration = effectiveConfiguration(spec, context);
      const { savepoints, checkpoints } = stateLocationsIn(configuration);
      const mode = upgradeModeOf(spec);
      const user = savepointUser(spec, configuration);
      return [
        ...when(user && !savepoints?.trim(), {
          path: [],
          ...user,
          problem: "There is no directory for savepoints.",
          fix: supply("state.savepoints.dir", spec, context),
        }),
        ...when(mode !== "stateless" && !checkpoints?.trim(), {
          path: ["job", "upgradeMode"],
          value: mode,
          problem: "There is no directory for checkpoints.",
          fix: supply("state.checkpoints.dir", spec, context),
        }),
      ];
    },
  },
  {
    id: "checkpoints-need-a-mode",
    severity: "error",
    reason:
      "A job whose checkpoints may outlive its pods must not start empty at each upgrade unless the program says so.",
    fix: "Set job.upgradeMode.",
    reads: ["flinkConfiguration", "storage", ...POD_TEMPLATES, "job.upgradeMode", "extraSpec"],
    check: (spec, context) => {
      if (!isJob(spec) || context.isManifest || spec.job.upgradeMode || effectiveUpgradeMode(spec) !== "stateless")
        return [];
      const directory = directoryThatMayLast(spec, context);
      return when(directory, {
        path: ["job", "upgradeMode"],
        problem: `The job has the checkpoint directory ${directory}, but these arguments do not show whether that directory outlives its pods.`,
        fix: 'Set it to "savepoint" to keep the state, or to "stateless" to start empty at each upgrade.',
      });
    },
  },
  {
    id: "last-state-retains-checkpoints",
    severity: "error",
    reason: "Without the operator, a last-state upgrade cancels the job, so its checkpoints must outlive that.",
    fix: "Retain checkpoints on cancellation.",
    reads: [...WHOLE_CONFIGURATION, "job.upgradeMode", "managedBy"],
    check: (spec) => {
      const retention = lookUp(spec.flinkConfiguration, KEYS.checkpointRetention);
      const isLastState = isJob(spec) && spec.managedBy === "pulumi" && spec.job.upgradeMode === "last-state";
      return when(isLastState && typeof retention === "string" && /^(DELETE|NO)_/i.test(retention), {
        ...atKey(spec, KEYS.checkpointRetention),
        problem: "An upgrade would delete the checkpoint that it is to go on from.",
        fix: 'Remove it, or use job.upgradeMode: "savepoint".',
      });
    },
  },
  {
    id: "stateful-job-has-high-availability",
    severity: "warning",
    reason: "Without high availability, a restarted JobManager goes back to the state of the last deployment.",
    fix: "Turn on storage.highAvailability.",
    reads: [...WHOLE_CONFIGURATION, "job.upgradeMode"],
    check: (spec, context) =>
      when(
        spec.kind === "application" &&
          (context.isManifest ? upgradeModeOf(spec) : effectiveUpgradeMode(spec)) !== "stateless" &&
          !hasHighAvailability(launchConfiguration(spec, context)),
        {
          path: ["storage", "highAvailability"],
          problem: "It is off, so a JobManager that restarts runs the job again from the state of its last deployment.",
          fix: "Turn it on to carry on from the newest checkpoint.",
        },
      ),
  },
  {
    id: "valid-high-availability",
    severity: "error",
    reason: "Standby JobManagers need high availability, and that needs a directory.",
    fix: "Add storage, or set the missing key.",
    reads: WHOLE_CONFIGURATION,
    check: (spec, context) => {
      const configuration = effectiveConfiguration(spec, context);
      const type = lookUp(configuration, KEYS.haType);
      if (!isCluster(spec) || holdsUnknown(type)) return [];
      const needs = (keys: string[]): Fault[] =>
        when(!keys.some((key) => configuration[key] ?? spec.flinkConfiguration?.[key]), {
          path: ["flinkConfiguration", keys[0] ?? ""],
          problem: "High availability needs it.",
          fix: keys === ZOOKEEPER_QUORUM ? "Set it to ZooKeeper's addresses." : supply(KEYS.haDirectory, spec, context),
        });
      return [
        ...when(!hasHighAvailability(configuration) && (spec.jobManager?.replicas ?? 1) > 1, {
          path: ["jobManager", "replicas"],
          value: spec.jobManager?.replicas,
          problem: "Standby JobManagers need high availability.",
          fix: `Use one replica, or turn that on. ${supply(KEYS.haType, spec, context)}`,
        }),
        ...(/kubernetes|zookeeper/i.test(type ?? "") ? needs([KEYS.haDirectory, ...OLDER_HA_DIRECTORIES]) : []),
        ...(/^zookeeper$/i.test(type ?? "") ? needs(ZOOKEEPER_QUORUM) : []),
      ];
    },
  },
  {
    id: "non-restored-state-is-clear",
    severity: "error",
    reason: "A native application follows Flink's key, so it would drop state although the argument forbids that.",
    fix: "Use job.allowNonRestoredState, and remove the key.",
    reads: ["mode", "managedBy", "job.allowNonRestoredState", "flinkConfiguration"],
    check: (spec) => {
      if (spec.kind !== "application" || spec.managedBy !== "pulumi" || spec.mode !== "native") return [];
      const isAllowedByKey = allowsNonRestoredState({
        ...spec,
        job: { ...spec.job, allowNonRestoredState: undefined },
      });
      return when(spec.job.allowNonRestoredState === false && isAllowedByKey, {
        path: ["job", "allowNonRestoredState"],
        value: false,
        problem: 'Flink\'s configuration sets "ignore-unclaimed-state" to true, and that would win.',
        fix: "Remove that key to keep all state, or remove this argument if state may be dropped.",
      });
    },
  },
];
