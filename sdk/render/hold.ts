// How the library and the Java agent in the folder of this name talk. The agent keeps a new cluster's job from starting.
import { restorePointer, type LaunchParameters } from "./launchEdit";
import { CONFIG_DIRECTORY } from "./objects";

export const HOLD_JAR_FILE = "pulumi-flink-hold.jar";
/** The kubelet keeps this file equal to the annotation. The job is held while it is empty. */
export const HANDOVER_FILE = "pulumi-flink-handover";
export const HANDOVER_ANNOTATION = "pulumi-flink/handover";
export const HOLD_OPTION = `-javaagent:${CONFIG_DIRECTORY}/${HOLD_JAR_FILE}=${CONFIG_DIRECTORY}/${HANDOVER_FILE}`;

/** The restore path that the agent replaces. */
export const HELD_PATH = "held-until-handover";
/** The JobManager has a thread of this name while it holds the job. */
export const HOLD_THREAD = "pulumi-flink-hold";
/** A held JobManager's `component` label, which keeps it out of the application's Services. */
export const HELD_COMPONENT = "held-jobmanager";

export function handoverOf(launch: Pick<LaunchParameters, "restoreFrom">): string {
  return restorePointer(launch) ?? "empty";
}
