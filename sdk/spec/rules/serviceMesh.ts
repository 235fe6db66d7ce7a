import { fileArgumentsOf, isUri, needsFlink } from "../files";
import { holdsUnknown } from "../marks";
import { podTemplateOf } from "../podTemplates";
import { isCluster, ROLES, type ClusterSpec } from "../types";
import { when, type Fault, type Rule } from "./rule";
import { READS } from "./templates";

const USE_NATIVE_SIDECARS = "Remove serviceMesh, and turn on the mesh's native sidecars.";

function fetchesThroughBuiltInPlugin(spec: ClusterSpec): boolean {
  if (spec.kind !== "application") return false;
  const sources = [spec.job.jarURI, ...fileArgumentsOf(spec).map(({ value }) => value)];
  const needsPlugin = sources.some((one) => typeof one === "string" && isUri(one) && needsFlink(one));
  return (
    needsPlugin && JSON.stringify([spec.env, podTemplateOf(spec, "jobManager")]).includes("ENABLE_BUILT_IN_PLUGINS")
  );
}

function hasProxyConfigWithoutHold(spec: ClusterSpec): boolean {
  const configs = ROLES.map((role) => podTemplateOf(spec, role).metadata?.annotations?.["proxy.istio.io/config"]);
  return configs.some(
    (one) => typeof one === "string" && !holdsUnknown(one) && !one.includes("holdApplicationUntilProxyStarts"),
  );
}

function faultsOf(spec: ClusterSpec): Fault[] {
  const at = { path: ["serviceMesh"], value: spec.serviceMesh };
  return [
    ...when(spec.kind === "application" && spec.podSecurity === "openshift", {
      ...at,
      problem: "OpenShift refuses the fixed user that this gives to an init container.",
      fix: USE_NATIVE_SIDECARS,
    }),
    ...when(fetchesThroughBuiltInPlugin(spec), {
      ...at,
      problem:
        "The job's files are fetched as the proxy's user, who cannot turn on what ENABLE_BUILT_IN_PLUGINS names.",
      fix: "Name the plugin in plugins instead.",
    }),
    ...when(spec.serviceMesh === "istio" && hasProxyConfigWithoutHold(spec), {
      ...at,
      problem:
        "The pod template's annotation proxy.istio.io/config replaces the one that has Flink wait for the proxy.",
      fix: "Add holdApplicationUntilProxyStarts: true to it.",
    }),
  ];
}

export const serviceMeshRules: Rule[] = [
  {
    id: "service-mesh-can-work",
    severity: "error",
    reason:
      "With serviceMesh, an init container runs as the user of the mesh's proxy, and an annotation has Flink wait for the proxy.",
    fix: "Follow the message, or use the mesh's native sidecars instead.",
    reads: [...READS, "serviceMesh", "podSecurity", "env", "job"],
    check: (spec) => (isCluster(spec) && spec.serviceMesh ? faultsOf(spec) : []),
  },
];
