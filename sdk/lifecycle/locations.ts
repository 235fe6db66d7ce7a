// The operator's own configuration may say where a job keeps its state, and then only Flink can tell.
import type { Launch } from "../record/record";
import type { Sight } from "./world";

export function lacksLocations({ place, locations, upgradeMode }: Launch): boolean {
  return (
    place.managedBy === "operator" && upgradeMode !== "stateless" && !(locations.savepoints && locations.checkpoints)
  );
}

/** Without the HA directory, which the next version would be taken to drop. */
export function withLocations(launch: Launch, { locations }: Pick<Sight, "locations">): Launch {
  if (!locations) return launch;
  const { savepoints = locations.savepoints, checkpoints = locations.checkpoints } = launch.locations;
  return { ...launch, locations: { ...launch.locations, savepoints, checkpoints } };
}
