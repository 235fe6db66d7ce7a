import { valueAt } from "../spec/tree";

/** An answer of the Kubernetes API that is not a success, or (status 0) no answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }

  /** Whether the same request may succeed later. A 401 may, with a renewed token. */
  get isTransient(): boolean {
    return [0, 401, 408, 429].includes(this.status) || this.status >= 500;
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

export function messageOf(error: unknown): string {
  const [message, code] = [valueAt(error, ["message"]), valueAt(error, ["code"])];
  return [message, code].find((text): text is string => typeof text === "string" && text !== "") ?? String(error);
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** The client library's errors quote the whole response. This keeps the server's own sentence. */
export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  const status = valueAt(error, ["statusCode"]) ?? valueAt(error, ["code"]);
  if (typeof status !== "number")
    return new ApiError(0, messageOf(error).replace(/^request to \S+ failed, reason: /, ""));
  const body = valueAt(error, ["body"]);
  const sentence = valueAt(typeof body === "string" ? parseJson(body) : body, ["message"]);
  return new ApiError(status, typeof sentence === "string" ? sentence : `HTTP ${status}`);
}
