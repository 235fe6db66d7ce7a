import type { Kubernetes } from "../clients/kubernetes";

const byCluster = new WeakMap<Kubernetes, Map<string, unknown>>();

/** The value that everything in this process shares under this name, for one cluster. The first to ask creates it. */
export function sharedBy<T>({ patient }: Kubernetes, name: string, create: () => T): T {
  const values = byCluster.get(patient) ?? new Map<string, unknown>();
  byCluster.set(patient, values);
  if (!values.has(name)) values.set(name, create());
  return values.get(name) as T;
}
