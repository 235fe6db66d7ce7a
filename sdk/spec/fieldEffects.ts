// What a change to each field of a spec does. No other file keeps a list of such fields.
import { isPlainObject, valueAt, withValueAt, type Path } from "./tree";
import type { Kind, Manager, Parsed, Spec } from "./types";

export type Effect =
  /** Restarts the job or cluster. */
  | "restart"
  /** Stops it, and starts it in another place. */
  | "move"
  /** Restarts it, unless it follows its number of TaskManagers in place. */
  | "rescale"
  /** The operator restarts it for this. Without the operator, no pod changes. */
  | "restartUnderOperator"
  /** A nonce: a new number restarts it, and removing the number does nothing. */
  | "restartOnce"
  /** A nonce that restarts it from other state. */
  | "redeployOnce"
  /** Restarts it from other state. It is in no object. */
  | "restoreOnce"
  /** The operator takes it up without a restart. Without the operator, it is in no object. */
  | "inPlace"
  /** The operator takes it up without a restart. Without the operator, it can change a default of Flink's configuration. */
  | "inPlaceUnderOperator"
  /** Is read only by a start that has no newer state. */
  | "firstStart"
  /** Changes the metadata of objects, but not of pods. */
  | "metadata"
  /** Changes an object beside the job, such as its account. */
  | "otherObject"
  /** Steers a run of Pulumi. It is in no object. */
  | "noObject";

type KeyOfAny<T> = T extends object ? keyof T : never;
type FieldOfAny<T, K> = T extends object ? (K extends keyof T ? T[K] : never) : never;

/** A field has one effect for all that it holds, or an entry for each of its own fields. */
export type Effects<T> = { [K in KeyOfAny<T>]: Effect | Effects<FieldOfAny<T, K>> };

const POD_TEMPLATE = {
  apiVersion: "restartUnderOperator",
  kind: "restartUnderOperator",
  metadata: "restart",
  spec: "restart",
} as const;

/** The type has the compiler refuse an argument that is not listed. */
const EFFECTS: Effects<Spec | Parsed<Kind>> = {
  kind: "restart",
  name: "move",
  namespace: "move",
  cluster: "move",
  deploymentName: "move",
  managedBy: "restart",
  mode: "restart",
  labels: "metadata",
  annotations: "metadata",

  job: {
    jarURI: "restart",
    jar: "restart",
    dependencies: "restart",
    python: "restart",
    sql: { script: "restart", file: "restart", dryRun: "noObject" },
    beam: "restart",
    entryClass: "restart",
    args: "restart",
    parallelism: "rescale",
    state: "restart",
    upgradeMode: "inPlaceUnderOperator",
    allowNonRestoredState: "inPlace",
    initialSavepointPath: "firstStart",
    savepointRedeployNonce: "redeployOnce",
    savepointTriggerNonce: "inPlace",
    checkpointTriggerNonce: "inPlace",
    autoscalerResetNonce: "inPlace",
  },
  artifactStore: "restart",

  image: "restart",
  imagePullPolicy: "restart",
  flinkVersion: "restart",
  // But see isKeyIgnoredByOperator.
  flinkConfiguration: "restart",
  logConfiguration: "restart",
  storage: "restart",
  env: "restart",
  secrets: "restart",
  plugins: "restart",
  podSecurity: "restart",
  serviceMesh: "restart",
  extraSpec: "restart",
  podTemplate: POD_TEMPLATE,
  jobManager: {
    replicas: "restartUnderOperator",
    resource: "restart",
    resources: "restart",
    podTemplate: POD_TEMPLATE,
  },
  taskManager: { replicas: "rescale", resource: "restart", resources: "restart", podTemplate: POD_TEMPLATE },
  serviceAccount: { name: "restart", annotations: "otherObject" },
  metrics: { prometheus: { port: "restart", podMonitor: "otherObject" } },
  ingress: "restartUnderOperator",

  restartOn: "restart",
  restartNonce: "restartOnce",
  restore: "restoreOnce",

  // These two can add high availability to the next launch, for which the Role needs a rule.
  operatorConfiguration: "otherObject",
  operatorKeys: "otherObject",
  // It is the default of job.upgradeMode.
  clusterHasStorage: "inPlace",

  adopt: "noObject",
  wait: "noObject",
  savepoints: "noObject",
  upgrade: "noObject",
  onDelete: "noObject",
};

/** The operator restarts nothing for these keys of Flink's configuration. */
export function isKeyIgnoredByOperator(key: string): boolean {
  return /^(job\.autoscaler|parallelism\.default|kubernetes\.operator)/.test(key);
}

/** The operator ignores this key too, but turning the autoscaler off undoes its scaling. */
export function isAutoscalerSwitch(key: string): boolean {
  return key.endsWith("job.autoscaler.enabled");
}

type Entry = Effect | { [field: string]: Entry };

/** What the table does not know, such as a vendor's field of a custom resource, restarts the job. */
function entryAt(path: Path): Entry {
  let entry: Entry = EFFECTS;
  for (const key of path) {
    if (typeof entry === "string") return entry;
    const inner: Entry | undefined = Object.hasOwn(entry, key) ? entry[key] : undefined;
    entry = inner ?? "restart";
  }
  return entry;
}

/** Absent for a field whose own fields have an entry each. */
export function effectOf(path: Path): Effect | undefined {
  const entry = entryAt(path);
  return typeof entry === "string" ? entry : undefined;
}

export function pathsWith(effect: Effect, path: Path = []): Path[] {
  const entry = entryAt(path);
  if (typeof entry === "string") return entry === effect ? [path] : [];
  return Object.keys(entry).flatMap((key) => pathsWith(effect, [...path, key]));
}

/** Whether a change to this field, as a preview names it, cannot remove an operator. A pod template can change the image. */
export function keepsOperators(field: string): boolean {
  return /^(restart(Nonce|On)|job\.(parallelism|state)|(job|task)Manager\.(replicas|resources?))\b/.test(field);
}

function isAnyOf(path: Path, effects: Effect[]): boolean {
  const effect = effectOf(path);
  return effect !== undefined && effects.includes(effect);
}

export const shapesNoObject = (path: Path): boolean => isAnyOf(path, ["noObject", "restoreOnce"]);

export const isRestartingNonce = (path: Path): boolean => isAnyOf(path, ["restartOnce", "redeployOnce"]);

/** Whether the operator takes up this field of a custom resource's `job` without a restart. */
export const isJobFieldInPlace = (field: string): boolean =>
  isAnyOf(["job", field], ["inPlace", "inPlaceUnderOperator"]);

export function isJobFieldOutsideRestartRevision(field: string): boolean {
  // This takes in the nonces of a vendor's operator, which the table cannot list.
  const isNonce = /^\w+Nonce$/.test(field);
  return isNonce || isJobFieldInPlace(field) || effectOf(["job", field]) === "firstStart";
}

/** Under which managers a field can be part of the revision. The operator's is all of the custom resource's spec. */
const IN_REVISION: Record<Effect, Manager[]> = {
  restart: ["pulumi", "operator"],
  move: ["pulumi", "operator"],
  rescale: ["pulumi", "operator"],
  inPlaceUnderOperator: ["pulumi", "operator"],
  restartUnderOperator: ["operator"],
  restartOnce: ["operator"],
  redeployOnce: ["operator"],
  inPlace: ["operator"],
  firstStart: ["operator"],
  restoreOnce: [],
  metadata: [],
  otherObject: [],
  noObject: [],
};

/** False if the revision can be computed while this argument is unknown. */
export function mayShapeRevision(path: Path, managedBy: Manager): boolean {
  const effect = effectOf(path);
  return effect === undefined || IN_REVISION[effect].includes(managedBy);
}

/** The spec without the fields that never shape its revision. It is fit only for computing that. */
export function withOnlyRevisionFields<T extends Spec>(spec: T): T {
  const unneeded = (path: Path): Path[] => {
    if (!mayShapeRevision(path, spec.managedBy)) return [path];
    const value = valueAt(spec, path);
    if (effectOf(path) || !isPlainObject(value)) return [];
    return Object.keys(value).flatMap((key) => unneeded([...path, key]));
  };
  return unneeded([]).reduce((rest, path) => withValueAt(rest, path, undefined), spec);
}
