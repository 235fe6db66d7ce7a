// For --from-cluster: lists the resources of all three operators. It only reads.
import type { KubernetesObject } from "@kubernetes/client-node";
import { defaultNamespace, type Connection } from "../../sdk/clients/connection";
import { hasStatus } from "../../sdk/clients/errors";
import { Kubernetes, TYPES, type ObjectType } from "../../sdk/clients/kubernetes";
import { requestFromApiServer } from "../../sdk/clients/tunnel";
import { withoutNulls } from "../../sdk/spec/tree";
import type { Document } from "./documents";
import type { Remark } from "./remarks";
import { API_GROUPS } from "./resources";

export interface Selection extends Connection {
  namespace?: string;
  allNamespaces?: boolean;
  /** Without any, all resources are read. */
  names: string[];
}

const LIVE_TYPES: ObjectType[] = [
  TYPES.flinkDeployment,
  TYPES.flinkSessionJob,
  { apiVersion: `${API_GROUPS.FlinkCluster}/v1beta1`, kind: "FlinkCluster" },
];

/** Kubernetes checks rights first, so it refuses to list even a kind that does not exist. */
async function isInstalled(kubernetes: Kubernetes, { apiVersion }: ObjectType): Promise<boolean> {
  const request = { method: "GET", path: `/apis/${apiVersion}`, timeoutMs: 5000 };
  const response = await requestFromApiServer(kubernetes, request).catch(() => undefined);
  return response?.resume().statusCode !== 404;
}

export async function readLive(
  selection: Selection,
): Promise<{ documents: Document[]; remarks: Remark[]; where: string }> {
  const { names, allNamespaces, kubeconfig, context } = selection;
  const namespace = allNamespaces ? undefined : (selection.namespace ?? (await defaultNamespace(selection)));
  const where = namespace === undefined ? "the cluster" : `namespace ${namespace}`;
  const kubernetes = new Kubernetes({ kubeconfig, context }).impatient();
  const objects: KubernetesObject[] = [];
  const remarks: Remark[] = [];
  for (const type of LIVE_TYPES) {
    try {
      const { items } = await kubernetes.list({ type, namespace });
      objects.push(...items.map((item) => ({ ...item, ...type })));
    } catch (error) {
      if (!hasStatus(error, 403, 404)) throw error;
      if (error.status === 404 || !(await isInstalled(kubernetes, type))) continue;
      const text = `No ${type.kind} was read: ${error.message}. Grant the verb that this names.`;
      remarks.push({ level: "warning", where, text });
    }
  }

  const missing = names.find((name) => !objects.some(({ metadata }) => metadata?.name === name));
  if (missing !== undefined) {
    const summary = `There is no Flink resource "${missing}" in ${where}. With --from-cluster, give names, not files.`;
    throw new Error([summary, ...remarks.map(({ text }) => text)].join("\n"));
  }
  const documents = objects
    .filter(({ metadata }) => names.length === 0 || names.includes(metadata?.name ?? ""))
    .map((object) => ({
      value: withoutNulls(object),
      locate: () => `${object.kind} ${object.metadata?.namespace}/${object.metadata?.name}`,
    }));
  return { documents, remarks, where };
}
