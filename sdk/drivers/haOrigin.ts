// In a last-state upgrade by the operator, only the HA data points to the job's state, and Flink clears that when the
// new version fails. So the pointer is read while the new JobManager starts.
import type { KubernetesApi } from "../clients/kubernetes";
import type { EndOfWait } from "../machine/observed";
import type { Live } from "../record/record";
import type { Observation } from "../status/observation";
import { isDeployedAsApplied } from "../status/operatorStatus";
import { newestHaCheckpoint } from "./highAvailability";

function mayStartFromHaData({ step, launch }: Live): boolean {
  const isStatefulApplication = launch.target.kind === "application" && launch.upgradeMode !== "stateless";
  return step === "starting" && launch.operatorUpgrade !== undefined && isStatefulApplication;
}

export class HaOrigin {
  found: EndOfWait["haOrigin"];
  private isDue: boolean;

  constructor(
    private readonly kubernetes: KubernetesApi,
    private readonly live: Live,
  ) {
    this.isDue = mayStartFromHaData(live);
  }

  async note({ resource, flink }: Observation): Promise<void> {
    const jobId = resource?.status?.jobStatus?.jobId;
    const isJobManagerStarting = !flink && isDeployedAsApplied(resource);
    if (!this.isDue || !jobId || !isJobManagerStarting) return;
    this.isDue = false;
    // Without the pointer, the next start asks storage.
    const checkpoint = await newestHaCheckpoint(this.kubernetes, this.live.launch.target, jobId).catch(() => undefined);
    this.found = checkpoint === undefined ? undefined : { jobId, checkpoint };
  }
}
