import type { V1ResourceRequirements } from "@kubernetes/client-node";
import { cpuOf, limitFactor, processMemory } from "../spec/sizing";
import type { ClusterSpec, Role } from "../spec/types";
import { MEBIBYTE } from "../spec/units";

/** A Flink container's requests and limits, as Flink itself would set them. */
export function resourcesOf(spec: ClusterSpec, role: Role): V1ResourceRequirements {
  const { resource, resources } = spec[role] ?? {};
  const memory = processMemory(spec, role);
  const amounts = (cpuFactor: number, memoryFactor: number): Record<string, string> => ({
    cpu: `${Math.ceil(Number((cpuOf(spec, role) * cpuFactor * 1000).toFixed(3)))}m`,
    ...(memory && { memory: `${Math.ceil((memory * memoryFactor) / MEBIBYTE)}Mi` }),
    ...(resource?.ephemeralStorage && { "ephemeral-storage": resource.ephemeralStorage }),
  });
  return {
    requests: { ...resources?.requests, ...amounts(1, 1) },
    limits: { ...resources?.limits, ...amounts(limitFactor(spec, role, "cpu"), limitFactor(spec, role, "memory")) },
  };
}
