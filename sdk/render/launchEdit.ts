// What a launch tells the objects that run it, and where that goes.
import type { StateLocations } from "../spec/configuration";
import type { Path } from "../spec/tree";
import type { Configuration, UpgradeMode } from "../spec/types";
import type { Part } from "./objects";

export interface LaunchParameters {
  id: string;
  /** Absent for a session cluster, and under the operator, which picks its own. */
  jobId?: string;
  restoreFrom?: string;
  allowNonRestoredState?: boolean;
  upgradeMode?: UpgradeMode;
  locations?: StateLocations;
  /** What it adds to Flink's configuration. */
  configuration?: Configuration;
  hasLivenessProbe?: boolean;
  /** Present if a warm upgrade has started it. */
  clusterId?: string;
  hasAppLabel?: boolean;
  /** A rollout acts on this itself. The operator would also act on one that goes back to an earlier number. */
  redeployNonce?: number;
}

export interface LaunchEdit {
  part: Part;
  path: Path;
  value: (launch: LaunchParameters) => unknown;
  /** Whether it changes nothing unless the launch was made with the warm strategy. */
  isOnlyForWarm?: boolean;
}

/** Flink takes a savepoint's folder or its metadata file. Some S3 servers make it mistake the folder for that file. */
export function restorePointer({ restoreFrom }: Pick<LaunchParameters, "restoreFrom">): string | undefined {
  return restoreFrom?.replace(/^(s3[ap]?:.*\/(?:savepoint-[^/]+|chk-\d+))\/?$/, "$1/_metadata");
}
