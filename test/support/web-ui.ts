import * as fs from "node:fs";
import * as path from "node:path";

async function send<T>(url: string, request: RequestInit): Promise<T> {
  const response = await fetch(url, request);
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${await response.text()}`);
  return (await response.json()) as T;
}

/** Sends the two requests of the web UI's "Submit New Job" page, and returns the job's id. */
export async function submitAsWebUi(url: string, jar: string): Promise<string> {
  const form = new FormData();
  form.append("jarfile", new Blob([fs.readFileSync(jar)]), path.basename(jar));
  const { filename } = await send<{ filename: string }>(`${url}/jars/upload`, { method: "POST", body: form });
  const { jobid } = await send<{ jobid: string }>(`${url}/jars/${path.basename(filename)}/run`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ entryClass: "Counter", parallelism: 1 }),
  });
  return jobid;
}

export async function cancelAsWebUi(url: string, jobId: string): Promise<void> {
  await send(`${url}/jobs/${jobId}?mode=cancel`, { method: "PATCH" });
}
