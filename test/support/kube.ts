import * as fs from "node:fs";
import type { KubernetesObject, V1Pod } from "@kubernetes/client-node";
import { BUSYBOX_IMAGE, labEnv } from "./lab";
import { eventually, run, start } from "./shell";

export const JOB_MANAGERS = "component=jobmanager";
export const TASK_MANAGERS = "component=taskmanager";

const KINDS = "pods,deployments,jobs,services,configmaps,secrets,serviceaccounts,roles,rolebindings,ingresses";

/** kubectl, in one namespace of the lab's cluster. */
export class Kube {
  constructor(readonly namespace: string) {}

  kubectl(...args: string[]): Promise<string> {
    return run("kubectl", ["--namespace", this.namespace, ...args], { env: labEnv });
  }

  async apply(...items: object[]): Promise<void> {
    const input = JSON.stringify({ apiVersion: "v1", kind: "List", items });
    await run("kubectl", ["--namespace", this.namespace, "apply", "--validate=false", "-f", "-"], {
      env: labEnv,
      input,
    });
  }

  async get<T = KubernetesObject>(kind: string, name: string): Promise<T | undefined> {
    const text = await this.kubectl("get", kind, name, "--ignore-not-found", "-o", "json");
    return text ? (JSON.parse(text) as T) : undefined;
  }

  async list<T = KubernetesObject>(kinds: string, selector = ""): Promise<T[]> {
    return (JSON.parse(await this.kubectl("get", kinds, "--selector", selector, "-o", "json")) as { items: T[] }).items;
  }

  /** Oldest first, without those being deleted. */
  async pods(selector = ""): Promise<V1Pod[]> {
    const created = (pod: V1Pod) => String(pod.metadata?.creationTimestamp);
    const pods = await this.list<V1Pod>("pods", selector);
    return pods.filter((pod) => !pod.metadata?.deletionTimestamp).sort((a, b) => created(a).localeCompare(created(b)));
  }

  async podUids(selector = "component in (jobmanager,taskmanager)"): Promise<string[]> {
    return (await this.pods(selector)).map((pod) => pod.metadata?.uid ?? "").sort();
  }

  /** Logs by pod UID, oldest pod first. A pod that has not started, or has just gone, has an empty one. */
  async logs(selector = ""): Promise<Map<string, string>> {
    const logs = new Map<string, string>();
    for (const { metadata, spec } of await this.pods(selector)) {
      const container = spec?.containers.find(({ name }) => name === "flink-main-container")?.name ?? "";
      const log = await this.kubectl("logs", metadata?.name ?? "", "--container", container).catch(() => "");
      logs.set(metadata?.uid ?? "", log);
    }
    return logs;
  }

  /**
   * As a crash does: Flink gets no signal that it could act on, and so neither says goodbye nor gives up a lease.
   * With "STOP" it hangs instead.
   */
  async killProcesses(selector: string, signal: "KILL" | "STOP" = "KILL"): Promise<void> {
    const containers = (await this.pods(selector)).flatMap(({ status }) => status?.containerStatuses ?? []);
    expect(containers).not.toEqual([]);
    const ctr = ["--address", `${labEnv.LAB_RUN}/containerd.sock`, "--namespace", "k8s.io"];
    for (const { containerID = "" } of containers) {
      await run("ctr", [
        ...ctr,
        "tasks",
        "kill",
        "--all",
        "--signal",
        signal,
        containerID.replace("containerd://", ""),
      ]);
    }
  }

  /** The operator's resources. None when its CRDs are not installed. */
  async customResources(): Promise<KubernetesObject[]> {
    const installed = await this.get("crd", "flinkdeployments.flink.apache.org");
    return installed ? this.list("flinksessionjobs,flinkdeployments") : [];
  }

  /** "Kind/name" of everything that neither Kubernetes nor the harness put in the namespace. */
  async objects(): Promise<string[]> {
    const objects = [...(await this.list(KINDS, "!harness")), ...(await this.customResources())];
    const builtIn = /^(ServiceAccount\/default|ConfigMap\/kube-root-ca\.crt|Secret\/default-token-\w+)$/;
    const names = objects.map(({ kind, metadata }) => `${kind}/${metadata?.name}`);
    return names.filter((name) => !builtIn.test(name)).sort();
  }

  /** A GET on a cluster's REST API, through the API server. */
  async rest<T>(cluster: string, route: string): Promise<T> {
    const proxy = `/api/v1/namespaces/${this.namespace}/services/${cluster}-rest:8081/proxy`;
    return JSON.parse(await this.kubectl("get", "--raw", proxy + route)) as T;
  }

  /** As from the command line, behind the program's back. */
  cancelJob(cluster: string, jobId: unknown): Promise<void> {
    return this.withPortForward(`service/${cluster}-rest`, 8081, async (url) => {
      expect((await fetch(`${url}/jobs/${jobId}?mode=cancel`, { method: "PATCH" })).ok).toBe(true);
      await eventually("the job to end", async () => !(await this.runningJobs(cluster)).includes(String(jobId)));
    });
  }

  async runningJobs(cluster: string): Promise<string[]> {
    const { jobs } = await this.rest<{ jobs: { id: string; status: string }[] }>(cluster, "/jobs");
    return jobs.filter((job) => job.status === "RUNNING").map((job) => job.id);
  }

  async withPortForward<T>(target: string, port: number, use: (url: string) => Promise<T>): Promise<T> {
    const forward = start("kubectl", ["--namespace", this.namespace, "port-forward", target, `:${port}`], {
      env: labEnv,
    });
    try {
      const address = await eventually("a port-forward", () => /127\.0\.0\.1:\d+/.exec(forward.output())?.[0], 30);
      return await use(`http://${address}`);
    } finally {
      forward.kill();
    }
  }

  /** Serves a small jar inside the cluster, and returns its URL. */
  async serveJar(file: string): Promise<string> {
    const metadata = { name: "jars", labels: { harness: "jars" } };
    const container = {
      name: "httpd",
      image: BUSYBOX_IMAGE,
      command: ["/bin/busybox", "httpd", "-f", "-p", "8080", "-h", "/jars"],
      volumeMounts: [{ name: "jars", mountPath: "/jars" }],
      readinessProbe: { tcpSocket: { port: 8080 }, periodSeconds: 1 },
    };
    const volumes = [{ name: "jars", configMap: { name: "jars" } }];
    await this.apply(
      { apiVersion: "v1", kind: "ConfigMap", metadata, binaryData: { "job.jar": fs.readFileSync(file, "base64") } },
      { apiVersion: "v1", kind: "Service", metadata, spec: { selector: metadata.labels, ports: [{ port: 8080 }] } },
      { apiVersion: "v1", kind: "Pod", metadata, spec: { containers: [container], volumes } },
    );
    await this.kubectl("wait", "--for=condition=Ready", "pod/jars", "--timeout=60s");
    return `http://jars.${this.namespace}.svc.cluster.local:8080/job.jar`;
  }
}
