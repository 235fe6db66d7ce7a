// A launch is one start of a job. What it starts from is known only once the previous one has stopped, so it is
// applied to objects that are already rendered, and to as few of their fields as possible.
import { isAutoscaled } from "../spec/autoscaler";
import { configurationOf, haClusterIdOf, hasHighAvailability, stateLocationsIn } from "../spec/configuration";
import { MAIN_CONTAINER } from "../spec/podTemplates";
import { effectiveUpgradeMode, SAVEPOINT_FORMAT_KEY, stateDefaultsOf } from "../spec/stateDefaults";
import { unlessEmpty, valueAt, withValueAt } from "../spec/tree";
import {
  isCluster,
  isJob,
  type ApplicationSpec,
  type ClusterSpec,
  type JobSpec,
  type Role,
  type Spec,
  type UpgradeMode,
} from "../spec/types";
import { traitsOf } from "../spec/versions";
import { OWN_ADDRESS_ARGUMENTS } from "./deployments";
import { highAvailabilityKeys } from "./flinkConfiguration";
import { HELD_PATH } from "./hold";
import { restorePointer, type LaunchEdit, type LaunchParameters } from "./launchEdit";
import { livenessProbe } from "./livenessProbe";
import { LAUNCH_ANNOTATION, literal, restPortOf, type Objects } from "./objects";
import { warmConfiguration, warmEdits } from "./warmLaunch";

function launchArguments(spec: ApplicationSpec, launch: LaunchParameters): string[] {
  const { highAvailability } = stateLocationsIn({ ...configurationOf(spec), ...launch.configuration });
  // A JobManager that restarts runs its arguments again. The result store is what tells it that the job has ended.
  const stores = highAvailability ? traitsOf(spec.flinkVersion).resultStores : [];
  const properties = stores.flatMap((store) => [
    `${store}.storage-path=${highAvailability}/${store}/${spec.name}/${launch.id}`,
    `${store}.delete-on-commit=false`,
  ]);
  const { jobId = "", allowNonRestoredState } = launch;
  const restoreFrom = launch.clusterId ? HELD_PATH : restorePointer(launch);
  const flags: string[] = [];
  if (spec.mode === "standalone") {
    // standalone-job overwrites the configured restore settings with those of its flags.
    flags.push("--job-id", jobId);
    if (restoreFrom)
      flags.push("--fromSavepoint", restoreFrom, ...(allowNonRestoredState ? ["--allowNonRestoredState"] : []));
  } else {
    properties.push(`$internal.pipeline.job-id=${jobId}`);
    if (restoreFrom) properties.push(`execution.savepoint.path=${restoreFrom}`);
    if (allowNonRestoredState) properties.push("execution.savepoint.ignore-unclaimed-state=true");
  }
  return [...properties.flatMap((property) => ["-D", property]), ...flags].map(literal);
}

/** The configuration file is part of the revision, so a launch's own settings go in as arguments. */
function configurationArguments(spec: ClusterSpec, role: Role, launch: LaunchParameters): string[] {
  const { configuration = {} } = launch;
  const addsHa = hasHighAvailability(configuration);
  // In the order that Pulumi hands them back in, so that a rollback's pods equal those of the reverted program.
  const sorted = Object.entries(configuration).sort(([a], [b]) => (a < b ? -1 : 1));
  const all = {
    ...Object.fromEntries(sorted),
    ...(addsHa && highAvailabilityKeys(spec)),
    ...warmConfiguration(spec, launch),
  };
  const properties = Object.entries(all).flatMap(([key, value]) => ["-D", literal(`${key}=${value}`)]);
  return [
    ...properties,
    ...(addsHa && role === "jobManager" && spec.mode === "standalone" ? OWN_ADDRESS_ARGUMENTS : []),
  ];
}

const COMMAND = /^(standalone-job|jobmanager|taskmanager|kubernetes-(application|session))$/;

function argumentsEdit(spec: ClusterSpec, objects: Objects, role: Role): LaunchEdit {
  const containers = objects[role]?.spec?.template.spec?.containers ?? [];
  const index = containers.findIndex(({ name }) => name === MAIN_CONTAINER);
  const args = containers[index]?.args ?? [];
  const at = args.findIndex((arg) => COMMAND.test(arg)) + 1;
  const runsMain = spec.kind === "application" && role === "jobManager";
  return {
    part: role,
    path: ["spec", "template", "spec", "containers", index, "args"],
    value: (launch) =>
      args.toSpliced(
        at,
        0,
        ...configurationArguments(spec, role, launch),
        ...(runsMain ? launchArguments(spec, launch) : []),
      ),
  };
}

/** A probe from the pod template or a transform wins. */
function livenessEdits(spec: ClusterSpec, { jobManager }: Objects): LaunchEdit[] {
  const containers = jobManager?.spec?.template.spec?.containers ?? [];
  const index = containers.findIndex(({ name }) => name === MAIN_CONTAINER);
  const mayHaveHa = hasHighAvailability({ ...stateDefaultsOf(spec), ...configurationOf(spec) });
  if (index < 0 || containers[index]?.livenessProbe || !mayHaveHa) return [];
  return [
    {
      part: "jobManager",
      path: ["spec", "template", "spec", "containers", index, "livenessProbe"],
      value: ({ hasLivenessProbe }) => (hasLivenessProbe ? livenessProbe(restPortOf(spec)) : undefined),
    },
  ];
}

function jobEdits(spec: JobSpec, { resource }: Objects): LaunchEdit[] {
  const edit = (field: string, value: LaunchEdit["value"]): LaunchEdit => ({
    part: "resource",
    path: ["spec", "job", field],
    value,
  });
  // The operator rejects this mode until the job has been launched with a directory for savepoints.
  const impliedMode = ({ upgradeMode, locations }: LaunchParameters): UpgradeMode | undefined =>
    upgradeMode === "savepoint" && locations && !locations.savepoints ? undefined : upgradeMode;
  const isModeImplied =
    effectiveUpgradeMode(spec) !== "stateless" && !valueAt(resource, ["spec", "job", "upgradeMode"]);
  return [
    edit("initialSavepointPath", ({ restoreFrom }) => restoreFrom),
    // Written out, as a rollout creates the resource suspended, and an apply removes no field that it does not own.
    edit("state", () => spec.job.state ?? "running"),
    ...(isModeImplied ? [edit("upgradeMode", impliedMode)] : []),
    ...(spec.job.savepointRedeployNonce === undefined
      ? []
      : [edit("savepointRedeployNonce", ({ redeployNonce }) => redeployNonce)]),
  ];
}

export function launchEdits(spec: Spec, objects: Objects): LaunchEdit[] {
  const annotation = ["metadata", "annotations", LAUNCH_ANNOTATION];
  const edits: LaunchEdit[] = [
    { part: "jobManager", path: ["spec", "template", ...annotation], value: ({ id }) => id },
    { part: "taskManager", path: ["spec", "template", ...annotation], value: ({ id }) => id },
    { part: "resource", path: annotation, value: ({ id }) => id },
    ...(isJob(spec) ? jobEdits(spec, objects) : []),
    ...(isCluster(spec) ? livenessEdits(spec, objects) : []),
  ];
  const mayAddKeys =
    !isCluster(spec) || Boolean(unlessEmpty(stateDefaultsOf(spec)) ?? haClusterIdOf(spec)) || isAutoscaled(spec);
  if (isCluster(spec) && (mayAddKeys || spec.kind === "application")) {
    edits.push(argumentsEdit(spec, objects, "jobManager"));
    edits.push({ ...argumentsEdit(spec, objects, "taskManager"), isOnlyForWarm: !mayAddKeys });
  }
  if (spec.kind === "application") edits.push(...warmEdits(spec, objects));
  const format = isJob(spec) ? spec.savepoints?.format : undefined;
  if (mayAddKeys || format) {
    const path = ["spec", "flinkConfiguration"];
    const [own, ofFormat] = [
      valueAt(objects.resource, path) as object,
      format && { [SAVEPOINT_FORMAT_KEY]: format.toUpperCase() },
    ];
    edits.push({
      part: "resource",
      path,
      value: ({ configuration }) => unlessEmpty({ ...configuration, ...own, ...ofFormat }),
    });
  }
  return edits.filter(({ part }) => objects[part]);
}

export function withLaunch(spec: Spec, objects: Objects, launch: LaunchParameters): Objects {
  return launchEdits(spec, objects).reduce(
    (all, { part, path, value }) => withValueAt(all, [part, ...path], value(launch)),
    objects,
  );
}
