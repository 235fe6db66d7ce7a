// Impersonation beyond the user's name, which is all of it that the client library sends.
import type { KubeConfig } from "@kubernetes/client-node";
import type { RequestOptions } from "node:https";

/** A user's entry, as a kubeconfig has it. */
export interface Impersonating {
  "as-uid"?: string;
  "as-groups"?: string[] | null;
  "as-user-extra"?: Record<string, string[]> | null;
}

export type RepeatedHeaders = Record<string, string[]>;

export function impersonationHeadersOf(user: Impersonating): RepeatedHeaders {
  const extra = Object.entries(user["as-user-extra"] ?? {});
  const headers: [string, string[]][] = [
    ["Impersonate-Uid", user["as-uid"] ? [user["as-uid"]] : []],
    ["Impersonate-Group", user["as-groups"] ?? []],
    ...extra.map(([key, values]): [string, string[]] => [`Impersonate-Extra-${encodeURIComponent(key)}`, values]),
  ];
  return Object.fromEntries(headers.filter(([, values]) => values.length > 0));
}

/** Each value gets a line of its own, as the API server would take "a,b" for one group. */
export function sendWithEveryRequest(config: KubeConfig, headers: RepeatedHeaders): void {
  const lines = Object.entries(headers).flatMap(([name, values]) => values.map((value) => [name, value]));
  if (lines.length === 0) return;
  const applyToOptions = config.applyToHTTPSOptions.bind(config);
  config.applyToHTTPSOptions = async (options: RequestOptions) => {
    await applyToOptions(options);
    options.headers = { ...options.headers, ...headers };
  };
  const applyToRequest = config.applySecurityAuthentication.bind(config);
  config.applySecurityAuthentication = async (request) => {
    await applyToRequest(request);
    // They go straight to fetch, which also takes pairs.
    const pairs = [...Object.entries(request.getHeaders()), ...lines];
    request.getHeaders = () => pairs as unknown as Record<string, string>;
  };
}
