// A launch is one start of a job. What it starts from is known only once the previous one has stopped, so it is
// applied to objects that are already rendered, and to as few of their fields as possible.
import { configurationOf, stateLocationsIn, upgradeModeOf } from "../spec/configuration";
import { MAIN_CONTAINER } from "../spec/podTemplates";
import { withValueAt, type Path } from "../spec/tree";
import type { ApplicationSpec, Spec, UpgradeMode } from "../spec/types";
import { traitsOf } from "../spec/versions";
import { LAUNCH_ANNOTATION, literal, type Objects, type Part } from "./objects";

export interface LaunchParameters {
  id: string;
  /** Absent for a session cluster, and under the operator, which picks its own. */
  jobId?: string;
  restoreFrom?: string;
  allowNonRestoredState?: boolean;
  upgradeMode?: UpgradeMode;
}

export interface LaunchEdit {
  part: Part;
  path: Path;
  value: (launch: LaunchParameters) => unknown;
}

/** Flink takes a savepoint's folder or its metadata file. Some S3 servers make it mistake the folder for that file. */
export function restorePointer({ restoreFrom }: Pick<LaunchParameters, "restoreFrom">): string | undefined {
  return restoreFrom?.replace(/^(s3[ap]?:.*\/(?:savepoint-[^/]+|chk-\d+))\/?$/, "$1/_metadata");
}

function launchArguments(spec: ApplicationSpec, launch: LaunchParameters): string[] {
  const { highAvailability } = stateLocationsIn(configurationOf(spec));
  // A JobManager that restarts runs its arguments again. The result store is what tells it that the job has ended.
  const stores = highAvailability ? traitsOf(spec.flinkVersion).resultStores : [];
  const properties = stores.flatMap((store) => [
    `${store}.storage-path=${highAvailability}/${store}/${spec.name}/${launch.id}`,
    `${store}.delete-on-commit=false`,
  ]);
  const { jobId = "", allowNonRestoredState } = launch;
  const restoreFrom = restorePointer(launch);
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

function argumentsEdit(spec: ApplicationSpec, objects: Objects): LaunchEdit {
  const containers = objects.jobManager?.spec?.template.spec?.containers ?? [];
  const index = containers.findIndex(({ name }) => name === MAIN_CONTAINER);
  const args = containers[index]?.args ?? [];
  const at = args.findIndex((arg) => arg === "standalone-job" || arg === "kubernetes-application") + 1;
  return {
    part: "jobManager",
    path: ["spec", "template", "spec", "containers", index, "args"],
    value: (launch) => args.toSpliced(at, 0, ...launchArguments(spec, launch)),
  };
}

export function launchEdits(spec: Spec, objects: Objects): LaunchEdit[] {
  const annotation = ["metadata", "annotations", LAUNCH_ANNOTATION];
  const edits: LaunchEdit[] = [
    { part: "jobManager", path: ["spec", "template", ...annotation], value: ({ id }) => id },
    { part: "taskManager", path: ["spec", "template", ...annotation], value: ({ id }) => id },
    { part: "resource", path: annotation, value: ({ id }) => id },
  ];
  if (spec.kind === "application") edits.push(argumentsEdit(spec, objects));
  if (spec.kind !== "sessionCluster") {
    edits.push({
      part: "resource",
      path: ["spec", "job", "initialSavepointPath"],
      value: ({ restoreFrom }) => restoreFrom,
    });
    // Written out, as a rollout creates the resource suspended, and an apply removes no field that it does not own.
    edits.push({ part: "resource", path: ["spec", "job", "state"], value: () => spec.job.state ?? "running" });
    if (!upgradeModeOf(spec)) {
      edits.push({ part: "resource", path: ["spec", "job", "upgradeMode"], value: ({ upgradeMode }) => upgradeMode });
    }
  }
  return edits.filter(({ part }) => objects[part]);
}

export function withLaunch(spec: Spec, objects: Objects, launch: LaunchParameters): Objects {
  return launchEdits(spec, objects).reduce(
    (all, { part, path, value }) => withValueAt(all, [part, ...path], value(launch)),
    objects,
  );
}
