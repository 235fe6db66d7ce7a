// Many jobs of a session cluster would each fetch the list of all of them, so they share the requests.
import { Flink } from "../clients/flink";
import type { JobOverview } from "../clients/flinkTypes";
import type { Kubernetes } from "../clients/kubernetes";
import type { PodPort } from "../clients/tunnel";
import { sharedBy } from "./shared";

interface Requests {
  current: Promise<JobOverview[]>;
  next?: Promise<JobOverview[]>;
}

/** Never older than the call: whoever comes while a request is under way shares the one that follows it. */
export function jobsOf(kubernetes: Kubernetes, jobManager: PodPort): Promise<JobOverview[]> {
  const all = sharedBy(kubernetes, "lists of jobs", () => new Map<string, Requests>());
  const key = `${jobManager.namespace}/${jobManager.pod}`;
  const send = (): Promise<JobOverview[]> => {
    const current = new Flink(kubernetes, jobManager).jobs().finally(() => {
      if (!all.get(key)?.next) all.delete(key);
    });
    all.set(key, { current });
    return current;
  };
  const requests = all.get(key);
  return requests ? (requests.next ??= requests.current.then(send, send)) : send();
}
