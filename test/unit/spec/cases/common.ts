// For each rule: arguments that it finds a fault in, with what it says, and arguments close to those that are valid.
import type { ParseResult } from "../../../../sdk/spec/parse";
import { SecretValue } from "../../../../sdk/spec/marks";
import { application as app, keys, OPERATOR, type Args } from "../arguments";

export interface Cases {
  fails: [ParseResult, string][];
  passes: ParseResult[];
}

export const secret = new SecretValue("hunter2");
export const STANDALONE = { mode: "standalone" };
export const official = (tag: string) => ({ image: `flink:${tag}`, flinkVersion: undefined });
export const main = (fields: object, spec: object = {}) => ({
  podTemplate: { spec: { containers: [{ name: "flink-main-container", ...fields }], ...spec } },
});
export const mounted = (source: object) =>
  main({ volumeMounts: [{ name: "data", mountPath: "/data/" }] }, { volumes: [{ name: "data", ...source }] });
export const ON_DISK = { storage: { directory: "file:///data/flink" } };
export const autoscaled = (more: object) =>
  app({ ...OPERATOR, ...keys({ "job.autoscaler": { enabled: true, ...more } }) });
export const HA = { "high-availability.type": "kubernetes", "high-availability.storageDir": "s3://b/ha" };
export const INSERT = "INSERT INTO a SELECT * FROM b";
export const sql = (script: string, { job, ...more }: Args = {}) =>
  app({ ...more, job: { jarURI: undefined, sql: { script }, ...(job as Args) } });
