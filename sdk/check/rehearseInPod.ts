// Rehearses an application in a short-lived pod.
import { predictedPod } from "../render/checkPod";
import type { Objects } from "../render/objects";
import { parseReport, type RehearsalRequest } from "../render/rehearsal";
import { renderRehearsalPod } from "../render/rehearsalPod";
import type { ApplicationSpec } from "../spec/types";
import type { Clients } from "../status/clients";
import { runPod } from "../status/podRun";
import { nodeWithClaims } from "../storage/storagePod";
import type { Rehearsed } from "./judgeRehearsal";

/** The check pod has pulled the image already, but perhaps to another node. */
const POD_TIMEOUT_MS = 180_000;

export async function rehearseInPod(
  clients: Clients,
  spec: ApplicationSpec,
  objects: Objects,
  request: Pick<RehearsalRequest, "states" | "operatorsToName">,
): Promise<Rehearsed> {
  const { kubernetes } = clients;
  const template = objects.jobManager?.spec?.template ?? predictedPod(spec, "jobManager");
  const name = `${spec.name}-rehearsal-${clients.newId().slice(0, 5)}`;
  const node = await nodeWithClaims(kubernetes, spec.namespace, template);
  const pod = renderRehearsalPod(spec, template, { ...request, name, node });
  const ran = await runPod(clients, pod, { timeoutMs: POD_TIMEOUT_MS, purpose: "rehearsing", isQuiet: true });
  if ("refusal" in ran) return { failure: [ran.refusal] };
  const { outcome, observation, message } = ran;
  if (outcome.status === "failed")
    return { failure: ["Its pod did not run to its end.", ...(outcome.fault.details ?? [outcome.fault.summary])] };
  const report = parseReport(message ?? "");
  return report ? { report, secrets: observation.secrets } : { failure: ["Its pod ended without a report."] };
}
