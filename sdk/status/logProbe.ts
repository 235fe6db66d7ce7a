// Fetches the logs that may explain a fault: each crash once, and now and then that of a JobManager that still runs.
import type { V1Pod } from "@kubernetes/client-node";
import type { Kubernetes } from "../clients/kubernetes";
import { MAIN_CONTAINER } from "../spec/podTemplates";
import { isLive, isReady, ofComponent } from "./observation";
import { recentAnswer } from "./recentAnswers";

const RUNNING_LOG_INTERVAL_MS = 4000;

export class LogProbe {
  private readonly fetched = new Map<string, { version: string; text: string }>();

  constructor(private readonly kubernetes: Kubernetes) {}

  async read(pods: V1Pod[], needsRunningLog: boolean): Promise<Record<string, string>> {
    const crashes = pods.filter(isLive).flatMap((pod) =>
      [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])].flatMap((container) => {
        const ended = container.state?.terminated ?? container.lastState?.terminated;
        const version = String(ended?.containerID);
        return ended?.exitCode ? [this.fetch(pod, container.name, version, !container.state?.terminated)] : [];
      }),
    );
    const period = String(Math.floor(Date.now() / RUNNING_LOG_INTERVAL_MS));
    const running = (needsRunningLog ? ofComponent(pods, "jobmanager").filter(isReady) : [])
      .filter((pod) => !pod.status?.containerStatuses?.some(({ restartCount }) => restartCount > 0))
      .map((pod) => this.fetch(pod, MAIN_CONTAINER, period, false));
    return Object.fromEntries(await Promise.all([...crashes, ...running]));
  }

  private async fetch(
    { metadata }: V1Pod,
    container: string,
    version: string,
    previous: boolean,
  ): Promise<[string, string]> {
    const { namespace = "", name = "" } = metadata ?? {};
    const key = `${name}/${container}`;
    if (this.fetched.get(key)?.version !== version) {
      // A fault is reported without its log, if that cannot be read.
      const read = (): Promise<string> =>
        this.kubernetes
          .impatient()
          .log(namespace, name, container, previous)
          .catch(() => "");
      const text = await recentAnswer(
        this.kubernetes,
        `log ${namespace}/${key} ${version}`,
        RUNNING_LOG_INTERVAL_MS,
        read,
      );
      this.fetched.set(key, { version, text });
    }
    return [key, this.fetched.get(key)?.text ?? ""];
  }
}
