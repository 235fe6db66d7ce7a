import type { V1Pod } from "@kubernetes/client-node";
import { parseQuantity } from "../spec/units";

function amountsAfter(label: string, message: string): Map<string, number> {
  const list = new RegExp(`${label}: (\\S+?),?(?: |$)`).exec(message)?.[1] ?? "";
  const entries = list.split(",").map((entry) => entry.split("="));
  return new Map(entries.map(([name = "", amount = ""]) => [name, parseQuantity(amount) ?? 0]));
}

function usedBy(pod: V1Pod, resource: string): number {
  if (resource === "pods" || resource === "count/pods") return 1;
  const bound = resource.startsWith("limits.") ? "limits" : "requests";
  const name = resource.replace(/^(limits|requests)\./, "");
  const amounts = (pod.spec?.containers ?? []).map(
    ({ resources }) => parseQuantity(resources?.[bound]?.[name] ?? "") ?? 0,
  );
  return amounts.reduce((sum, amount) => sum + amount, 0);
}

/** Whether new pods that exceed a quota now would fit once the old ones are gone. `message` is the API server's refusal of one. */
export function fitsQuotaAfterStop(message: string, oldPods: V1Pod[], newPods: V1Pod[]): boolean {
  const [used, limited] = [amountsAfter("used", message), amountsAfter("limited", message)];
  const total = (pods: V1Pod[], resource: string): number => pods.reduce((sum, pod) => sum + usedBy(pod, resource), 0);
  return [...limited].every(([resource, limit]) => {
    const after = (used.get(resource) ?? 0) - total(oldPods, resource) + total(newPods, resource);
    return after <= limit * (1 + Number.EPSILON * 16);
  });
}
