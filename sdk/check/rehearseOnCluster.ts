// Rehearses a session job in its cluster's JobManager, which is where its main() will run.
import { Readable } from "node:stream";
import { messageOf } from "../clients/errors";
import type { FlinkApi } from "../clients/flink";
import { encodeRequest, parseReport, REHEARSAL_CLASS, REHEARSAL_JAR, type RehearsalRequest } from "../render/rehearsal";
import type { Clients } from "../status/clients";
import { rootCause } from "../status/javaErrors";
import type { Rehearsed } from "./judgeRehearsal";

async function plan(clients: Clients, flink: FlinkApi, request: RehearsalRequest): Promise<void> {
  const file = await clients.files.save(Readable.from([Buffer.from(REHEARSAL_JAR, "base64")]));
  const jarId = await flink.upload(file, () => undefined);
  try {
    await flink.plan(jarId, { entryClass: REHEARSAL_CLASS, programArgsList: [encodeRequest(request)] });
  } finally {
    await flink.deleteJar(jarId).catch(() => undefined);
  }
}

/** `request.jar` has been uploaded to this JobManager. */
export async function rehearseOnCluster(
  clients: Clients,
  cluster: string,
  flink: FlinkApi,
  request: RehearsalRequest,
): Promise<Rehearsed> {
  // Flink swaps its process's standard output during such a request, and loses it if two overlap.
  const queue = clients.shared(`rehearsals on ${cluster}`, () => ({ last: Promise.resolve<unknown>(undefined) }));
  // It always answers with an error, as no job comes of it.
  queue.last = queue.last.then(() => plan(clients, flink, request)).catch((error: unknown) => error);
  const answer = await queue.last;
  const secrets = await clients.secretsBehind(answer);
  const encoded = /with the report ([\w+/=]+)/.exec(messageOf(answer))?.[1];
  if (!encoded) return { failure: rootCause(messageOf(answer), secrets) };
  const report = parseReport(Buffer.from(encoded, "base64").toString());
  return report ? { report, secrets } : { failure: ["Its report cannot be read."] };
}
