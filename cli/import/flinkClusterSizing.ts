// How large a FlinkCluster's processes are, and how many. The two operators work that out differently from Apache's.
import { KEYS } from "../../sdk/spec/configuration";
import type { Role } from "../../sdk/spec/types";
import { MEBIBYTE, parseFlinkSize, parseMemory, parseQuantity } from "../../sdk/spec/units";
import type { Fields } from "./flinkClusterFields";
import { compact } from "./flinkClusterPods";
import { textOf } from "./scalars";

type Quantities = Record<string, unknown>;

const SPOTIFY_RESOURCES = { requests: { cpu: "200m", memory: "512Mi" }, limits: { cpu: "2", memory: "2Gi" } };
const SPOTIFY_PROCESS_PERCENT = 80;
const SPOTIFY_TASK_MANAGERS = 3;

/** Both have one API group. Only Spotify's has this field, and requires it. */
const isSpotify = (fields: Fields): boolean => fields.peek("flinkVersion") !== undefined;

/** There "2G" is a Kubernetes quantity, and here it would be 2 GiB. */
function inBytes(quantities: Quantities): Quantities {
  const text = textOf(quantities.memory) ?? "";
  const bytes = parseQuantity(text);
  return bytes && bytes !== parseMemory(text) ? { ...quantities, memory: String(Math.ceil(bytes)) } : quantities;
}

function givenResources(fields: Fields, role: Role): { requests: Quantities; limits: Quantities } {
  if (isSpotify(fields) && fields.peek(`${role}.resources`) === undefined) return SPOTIFY_RESOURCES;
  return {
    requests: inBytes(fields.map(`${role}.resources.requests`)),
    limits: inBytes(fields.map(`${role}.resources.limits`)),
  };
}

function most(fields: Fields, role: Role, resource: string): number | undefined {
  const { requests, limits } = givenResources(fields, role);
  return parseQuantity(textOf(limits[resource] ?? requests[resource]) ?? "");
}

/** Here the memory request is the size of Flink's process. There it was a share of the limit, or a property. */
export function resourcesOf(fields: Fields, role: Role, properties: Record<string, unknown>): object | undefined {
  const { requests, limits } = givenResources(fields, role);
  const percent = Number(
    fields.text(`${role}.memoryProcessRatio`) ?? (isSpotify(fields) ? SPOTIFY_PROCESS_PERCENT : 100),
  );
  const configured = parseFlinkSize(textOf(properties[`${role.toLowerCase()}.memory.process.size`]) ?? "");
  const mebibytes = Math.ceil((configured ?? (Number(most(fields, role, "memory")) * percent) / 100) / MEBIBYTE);
  const requested = parseQuantity(textOf(requests.memory ?? limits.memory) ?? "");
  if (!mebibytes || mebibytes * MEBIBYTE === requested) return compact({ requests, limits });
  const text = `The memory request is now ${mebibytes}Mi, since it sets the size of Flink's process.`;
  fields.remark("note", [role, "resources"], text);
  return compact({ requests: { ...requests, memory: `${mebibytes}Mi` }, limits });
}

/** Spotify's operator gives a TaskManager a slot for every two cores. */
export function impliedSlots(fields: Fields, properties: Record<string, unknown>): number | undefined {
  if (!isSpotify(fields) || KEYS.slots in properties) return undefined;
  const slots = Math.floor(Math.ceil(most(fields, "taskManager", "cpu") ?? 0) / 2);
  return slots > 1 ? slots : undefined;
}

/** Here TaskManager replicas would override a job's parallelism, so a job gets only one of the two. */
export function scaleOf(fields: Fields, slots: unknown): { replicas?: unknown; parallelism?: unknown } {
  const replicas = fields.take("taskManager.replicas") ?? (isSpotify(fields) ? SPOTIFY_TASK_MANAGERS : undefined);
  const parallelism = fields.take("job.parallelism") ?? (isSpotify(fields) ? undefined : 1);
  if (!fields.peek("job") || parallelism === undefined) return { replicas };
  const needed = Math.ceil(Number(textOf(parallelism)) / Number(textOf(slots) ?? 1));
  if (replicas !== undefined && needed !== Number(textOf(replicas))) {
    const text = "Not carried: there are now as many TaskManagers as the job's parallelism needs.";
    fields.remark("warning", ["taskManager", "replicas"], text);
  }
  return { parallelism };
}
