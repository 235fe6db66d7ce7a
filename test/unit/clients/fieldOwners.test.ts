import { isWrittenByOperator, LAST_APPLIED, managerForPulumi, takeOverPatch } from "../../../sdk/clients/fieldOwners";

const entry = (manager: string, fieldsV1: object, more = {}) => ({ manager, operation: "Update", fieldsV1, ...more });

function ownersAfter(managedFields: object[], wanted: object, dropped?: string[][], spec = {}) {
  const patch = takeOverPatch({ metadata: { managedFields }, spec }, wanted, dropped);
  return Object.fromEntries(patch.managedFields.map(({ manager, fieldsV1 }) => [manager, fieldsV1]));
}

test("Pulumi gets what the program sets or drops, from every manager, and nothing else", () => {
  const finalizers = { "f:metadata": { "f:finalizers": { ".": {}, 'v:"flink"': {} } } };
  const scale = { "f:spec": { "f:image": {} } };
  const managers = [
    entry("helm", { "f:spec": { ".": {}, "f:image": {}, "f:mode": {}, "f:old": {} } }),
    entry("argocd-controller", { "f:spec": { "f:image": {} } }, { operation: "Apply" }),
    entry("operator", { ...finalizers, "f:spec": { "f:job": { "f:state": {}, "f:args": {} } } }),
    entry("autoscaler", scale, { subresource: "scale" }),
  ];
  expect(ownersAfter(managers, { spec: { image: "a", job: { state: "running" } } }, [["old"]], { old: 1 })).toEqual({
    "pulumi-kubernetes": { "f:spec": { ".": {}, "f:image": {}, "f:old": {}, "f:job": { "f:state": {} } } },
    helm: { "f:spec": { "f:mode": {} } },
    operator: { ...finalizers, "f:spec": { "f:job": { "f:args": {} } } },
    autoscaler: scale,
  });
});

test("what is to stay leaves kubectl, whose fields Pulumi's provider would take and remove", () => {
  const managers = [entry("kubectl-client-side-apply", { "f:spec": { "f:image": {}, "f:mode": {} } })];
  expect(ownersAfter(managers, { spec: { image: "a" } }, [])).toEqual({
    "pulumi-kubernetes": { "f:spec": { "f:image": {} } },
    "pulumi-flink": { "f:spec": { "f:mode": {} } },
  });
});

test("a former stack's fields all go to Pulumi, and list items are matched by key", () => {
  const [main, sidecar] = ['k:{"name":"main"}', 'k:{"name":"sidecar"}'];
  const managers = [
    entry("pulumi-kubernetes-1234", { "f:gone": {} }, { operation: "Apply" }),
    entry("kubectl-set", { "f:containers": { [main]: { "f:image": {}, "f:tty": {} }, [sidecar]: { ".": {} } } }),
  ];
  expect(ownersAfter(managers, { containers: [{ name: "main", image: "a" }] })).toEqual({
    "pulumi-kubernetes": { "f:gone": {}, "f:containers": { [main]: { "f:image": {} } } },
    "pulumi-flink": { "f:containers": { [main]: { "f:tty": {} }, [sidecar]: { ".": {} } } },
  });
});

test.each([
  [entry("pulumi-kubernetes-1234", {}, { operation: "Apply" }), "pulumi-kubernetes-1234"],
  [entry("pulumi-kubernetes", {}), "kubectl-pulumi-flink"],
])("a copy of a resource with %j is applied as %s", (manager, expected) => {
  expect(managerForPulumi({ metadata: { managedFields: [manager] } })).toBe(expected);
});

test("marks of ownership go, unless the program sets them or they protect the resource", () => {
  const labels = { "app.kubernetes.io/managed-by": "Helm", "helm.sh/chart": "a", team: "a" };
  const annotations = {
    [LAST_APPLIED]: "{}",
    "argocd.argoproj.io/tracking-id": "a",
    "helm.sh/resource-policy": "keep",
  };
  const wanted = { metadata: { labels: { "app.kubernetes.io/managed-by": "pulumi" } } };
  expect(takeOverPatch({ metadata: { labels, annotations, resourceVersion: "7" } }, wanted, [])).toEqual({
    resourceVersion: "7",
    labels: { "helm.sh/chart": null },
    annotations: { [LAST_APPLIED]: null, "argocd.argoproj.io/tracking-id": null },
  });
});

test("a default that the operator wrote is told from the same value in a manifest", () => {
  const mode = { "f:spec": { "f:job": { "f:upgradeMode": {} } } };
  const isDefault = (...managers: string[]) =>
    isWrittenByOperator({ metadata: { managedFields: managers.map((name) => entry(name, mode)) } }, [
      "job",
      "upgradeMode",
    ]);
  expect([isDefault("fabric8-kubernetes-client"), isDefault("okhttp", "helm"), isDefault()]).toEqual([
    true,
    false,
    false,
  ]);
});
