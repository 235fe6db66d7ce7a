import type { ClusterSpec } from "./types";

export interface IngressAddress {
  host: string;
  path: string;
}

/** The host and path in `ingress.template`. The path is left as written, since controllers read it as a pattern. */
export function ingressAddress({ ingress, name, namespace }: ClusterSpec): IngressAddress | undefined {
  const address = ingress?.template.replace(/\{\{name\}\}/gi, name).replace(/\{\{namespace\}\}/gi, namespace);
  const match = address ? /^(?:https?:\/\/)?((?:\*\.)?[a-z\d.-]*)(?::\d+)?(\/\S*)?$/i.exec(address) : null;
  return match ? { host: match[1] ?? "", path: match[2] ?? "" } : undefined;
}

/** The web UI's address. It ends in a slash, without which the UI cannot find its assets under a path. */
export function webUrlOf(spec: ClusterSpec): string | undefined {
  const address = ingressAddress(spec);
  if (!address) return undefined;
  const path = `${address.path.replace(/\(.*/, "").replace(/\/$/, "")}/`;
  const isSecure = Boolean(spec.ingress?.tls?.length) || /^https:/i.test(spec.ingress?.template ?? "");
  return address.host ? `${isSecure ? "https" : "http"}://${address.host}${path}` : path;
}
