// What a preview says of the cluster that a warm upgrade starts beside the old one.
import { mayLackRightsUnseen } from "../render/warmLaunch";
import { holdsUnknown } from "../spec/marks";
import { cpuOf, processMemory, podCountsOf } from "../spec/sizing";
import { ROLES, type ApplicationSpec, type Role } from "../spec/types";
import { MEBIBYTE } from "../spec/units";

function requestsOf(spec: ApplicationSpec): string | undefined {
  const counts = podCountsOf(spec);
  const total = (amountOf: (role: Role) => number | undefined): number =>
    ROLES.reduce((sum, role) => sum + counts[role] * Number(amountOf(role)), 0);
  const [cores, bytes] = [total((role) => cpuOf(spec, role)), total((role) => processMemory(spec, role))];
  if (!(cores + bytes > 0) || holdsUnknown([spec.jobManager, spec.taskManager, spec.job.parallelism])) return undefined;
  return `${Number(cores.toFixed(3))} CPU and ${Math.ceil(bytes / MEBIBYTE)} MiB of memory, in ${total(() => 1)} pods`;
}

export function secondClusterNote(spec: ApplicationSpec): string | undefined {
  if (mayLackRightsUnseen(spec)) return undefined;
  const requests = requestsOf(spec);
  const size = requests ? ` It requests ${requests}.` : "";
  return `A second cluster will run beside the first until it takes over.${size}`;
}
