// A launch may not say where its job keeps its state, and then only Flink can tell.
import type { Launch } from "../record/launch";
import type { Live } from "../record/record";
import type { LaunchStatus } from "./observed";
import { traitsOf } from "./traits";
import { withLaunchFields } from "./transitions";

export function lacksLocations(launch: Launch): boolean {
  const { savepoints, checkpoints } = launch.locations;
  if (launch.upgradeMode === "stateless") return false;
  // The operator's own configuration may add either directory.
  return traitsOf(launch).hasCustomResource ? !savepoints || !checkpoints : !savepoints && !checkpoints;
}

/** Without the HA directory, which the next version would be taken to drop. */
export function withLocations(live: Live, { locations: ofFlink }: LaunchStatus): Live {
  if (!ofFlink) return live;
  const { locations } = live.launch;
  const { savepoints = ofFlink.savepoints, checkpoints = ofFlink.checkpoints } = locations;
  return withLaunchFields(live, { locations: { ...locations, savepoints, checkpoints } });
}
