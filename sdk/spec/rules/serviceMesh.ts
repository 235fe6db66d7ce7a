import { isCluster } from "../types";
import { when, type Rule } from "./rule";

const FIX = "Remove serviceMesh, and turn on the mesh's native sidecars.";

export const serviceMeshRules: Rule[] = [
  {
    id: "service-mesh-on-openshift",
    severity: "error",
    reason:
      "With serviceMesh, an init container runs as the user of the mesh's proxy, and OpenShift refuses a fixed user.",
    fix: FIX,
    reads: ["serviceMesh", "podSecurity"],
    check: (spec) =>
      when(isCluster(spec) && spec.serviceMesh && spec.podSecurity === "openshift", {
        path: ["serviceMesh"],
        value: isCluster(spec) && spec.serviceMesh,
        problem: "OpenShift refuses the fixed user that this gives to an init container.",
        fix: FIX,
      }),
  },
];
