import { formatFinding, type Finding } from "../sdk/spec/findings";
import { MASKED_BY_FLINK } from "../sdk/spec/rules/configuration";
import { pathInManifest } from "./manifest";

/** A policy cannot tell which of a custom resource's values are Pulumi secrets, so it leaves out those that may be. */
function safeValue({ path, value }: Finding): unknown {
  if (typeof value === "object" || path.includes("args") || MASKED_BY_FLINK.test(path.join())) return undefined;
  if (typeof value !== "string") return value;
  if (/passw(or)?d|api[-_.]?key|private[-_.]?key/i.test(`${path.join()} ${value}`)) return undefined;
  return value.replace(/(?<=:\/\/)[^/]*@/g, "…@").replace(/(?<=:\/\/.*\?).+/s, "…");
}

/** Pulumi reads "<{%" as the start of a colour, and a terminal obeys control characters. */
export function asText(message: string): string {
  return message.replaceAll("<{%", "<{ %").replace(/\p{Cc}/gu, " ");
}

export function describe(finding: Finding, isManifest: boolean | undefined): string {
  return formatFinding(
    isManifest ? { ...finding, path: pathInManifest(finding.path), value: safeValue(finding) } : finding,
  );
}
