// A real Prometheus finds the pods as the Prometheus operator would have it, from the PodMonitor that the library renders.
import { render } from "../../sdk/render";
import { withLaunch } from "../../sdk/render/launch";
import { application, eventually, image, ok, sandbox } from "../support";
import { grant } from "../support/deployer";
import { labEnv } from "../support/lab";
import { application as parsedApplication } from "../unit/spec/arguments";

const ofPod = (label: string) => `__meta_kubernetes_pod_label_${label.replace(/\W/g, "_")}`;
const keep = (label: string, regex: unknown) => ({ action: "keep", source_labels: [label], regex });

function scrapeConfigOf({ selector, podTargetLabels, podMetricsEndpoints }, namespace: string) {
  return {
    job_name: "flink",
    scrape_interval: "2s",
    kubernetes_sd_configs: [{ role: "pod", namespaces: { names: [namespace] } }],
    relabel_configs: [
      ...Object.entries(selector.matchLabels).map(([label, value]) => keep(ofPod(label), value)),
      keep("__meta_kubernetes_pod_container_port_name", podMetricsEndpoints[0].port),
      ...podTargetLabels.map((label: string) => ({ source_labels: [ofPod(label)], target_label: label })),
      ...(podMetricsEndpoints[0].relabelings ?? []).map(({ targetLabel, ...rule }) => ({
        ...rule,
        target_label: targetLabel,
      })),
    ],
  };
}

test.each([
  { managedBy: "pulumi", flink: "2.2", strategy: "restart" },
  { managedBy: "pulumi", flink: "2.2", strategy: "warm" },
  { managedBy: "operator", flink: "1.18", strategy: "restart" },
] as const)(
  "Prometheus scrapes both pods under $managedBy, with the strategy $strategy",
  async ({ managedBy, flink, strategy }) => {
    const box = await sandbox("prometheus", { flink: [flink], operator: managedBy === "operator" });
    const { stack, kube, namespace } = box;
    const up = async (...args: string[]) => {
      stack.write(
        application({
          managedBy,
          image: image(flink),
          metrics: { prometheus: true },
          upgrade: { strategy },
          job: { args },
        }),
      );
      return ok(await stack.up()).outputs;
    };
    if (strategy === "warm") await up("before");
    const { jobId } = await up();

    const { spec } = parsedApplication({ name: "counter", managedBy, metrics: { prometheus: { podMonitor: true } } });
    const { podMonitor } = withLaunch(spec, render(spec), { id: "id", hasAppLabel: strategy === "warm" });
    const config = { scrape_configs: [scrapeConfigOf(podMonitor!.spec, namespace)] };
    await grant(box, [{ apiGroups: [""], resources: ["pods"], verbs: ["list", "watch"] }]);
    const metadata = { name: "prometheus", labels: { harness: "prometheus" } };
    const container = {
      name: "prometheus",
      image: image(flink),
      command: ["/prometheus/bin/prometheus", "--config.file=/config/prometheus.yml", "--storage.tsdb.path=/tmp/data"],
      volumeMounts: ["prometheus", "config"].map((name) => ({ name, mountPath: `/${name}` })),
    };
    const volumes = [
      { name: "prometheus", hostPath: { path: `${labEnv.LAB}/prometheus` } },
      { name: "config", configMap: { name: "prometheus" } },
    ];
    await kube.apply(
      { apiVersion: "v1", kind: "ConfigMap", metadata, data: { "prometheus.yml": JSON.stringify(config) } },
      {
        apiVersion: "v1",
        kind: "Pod",
        metadata,
        spec: { serviceAccountName: "deployer", containers: [container], volumes },
      },
    );

    const labelsOf = (query: string) =>
      eventually(`a series for ${query}`, async () => {
        const api = `/api/v1/namespaces/${namespace}/pods/prometheus:9090/proxy/api/v1`;
        const { data } = JSON.parse(
          await kube.kubectl("get", "--raw", `${api}/query?query=${encodeURIComponent(query)}`),
        );
        return data.result[0]?.metric;
      });
    expect(await labelsOf("flink_jobmanager_job_numberOfCompletedCheckpoints > 0")).toMatchObject({
      app: "counter",
      component: "jobmanager",
      job_id: jobId,
    });
    expect(await labelsOf("flink_taskmanager_job_task_operator_numRecordsIn > 0")).toMatchObject({
      app: "counter",
      component: "taskmanager",
      job_id: jobId,
    });
    await labelsOf("sum(up) == 2 and count(up) == 2");
  },
);
