// In a last-state upgrade by the operator, only the HA data points to the job's state, and Flink clears that when the
// new version fails. So the pointer is read while the new JobManager starts.
import type { Kubernetes } from "../clients/kubernetes";
import type { Observation } from "../status/observation";
import { isDeployedAsApplied } from "../status/operatorStatus";
import { newestHaCheckpoint } from "../drivers/highAvailability";
import { checkpointPath } from "../machine/newestState";
import type { Launch, State } from "../record/record";

export class HaOrigin {
  state?: State;
  private isDone: boolean;

  constructor(
    private readonly kubernetes: Kubernetes,
    private readonly launch: Launch,
  ) {
    const { handOver, place, upgradeMode, hasRun, fault } = launch;
    this.isDone = !handOver || place.kind !== "application" || upgradeMode === "stateless" || Boolean(hasRun || fault);
  }

  async note({ resource, flink }: Observation): Promise<void> {
    const jobId = resource?.status?.jobStatus?.jobId;
    if (this.isDone || !jobId || flink || !isDeployedAsApplied(resource)) return;
    this.isDone = true;
    const { launch } = this;
    const number = await newestHaCheckpoint(this.kubernetes, launch.place, jobId).catch(() => undefined);
    if (number === undefined) return;
    const path = checkpointPath(launch, jobId, number);
    const fallback = launch.handOver?.outdatedSavepoint ?? launch.restoreFrom;
    this.state = { kind: "checkpoint", path, revision: launch.handOver?.revision, fallback };
  }
}
