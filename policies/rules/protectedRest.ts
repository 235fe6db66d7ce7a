import { z } from "zod";
import { holdsUnknown } from "../../sdk/spec/marks";
import { atKey, effectiveConfiguration, isOmitted, isTrue, when } from "../../sdk/spec/rules/rule";
import { isCluster } from "../../sdk/spec/types";
import { defineRule } from "../rule";

const SERVICE_TYPE = "kubernetes.rest-service.exposed.type";
/** How the common ingress controllers are told to ask for credentials, or to limit who may connect. */
const GUARDS = /auth|oidc|(white|allow)-?list|inbound-cidrs|security-groups|middlewares/i;
const SWITCHED_OFF = /^(false|none|)$/i;

export const protectedRest = defineRule({
  id: "protected-rest",
  reason: "Flink's REST API has no login, and lets anyone who reaches it stop jobs, read their settings or run code.",
  fix: "Keep the Service internal, and put authentication in front of an ingress.",
  reads: ["flinkConfiguration"],
  settings: {
    trustedIngressClasses: z
      .array(z.string())
      .default([])
      .describe("Ingress classes that are private or ask for a login."),
  },
  check: (spec, context, { trustedIngressClasses }) => {
    const configuration = effectiveConfiguration(spec, context);
    const mutualTls = configuration["security.ssl.rest.authentication-enabled"];
    if (!isCluster(spec) || isTrue(mutualTls) || holdsUnknown(mutualTls)) return [];
    const { ingress } = spec;
    const className = ingress?.className ?? ingress?.annotations?.["kubernetes.io/ingress.class"] ?? "";
    const isGuarded =
      trustedIngressClasses.includes(className) ||
      holdsUnknown(className) ||
      isOmitted(context, "ingress.annotations") ||
      Object.entries(ingress?.annotations ?? {}).some(([key, value]) => GUARDS.test(key) && !SWITCHED_OFF.test(value));
    const ofService = Object.entries(configuration).filter(([key]) => key.startsWith("kubernetes.rest-service.annot"));
    const isInternal = /internal(?!\W+false)/i.test(ofService.join()) || holdsUnknown(ofService);
    return [
      ...when(ingress && !isGuarded, {
        path: ["ingress"],
        problem: "None of its annotations asks for a login or limits who may connect.",
        fix: "Add your controller's annotations for that, or list its class in trustedIngressClasses.",
      }),
      ...when(/^(LoadBalancer|NodePort)$/i.test(configuration[SERVICE_TYPE] ?? "") && !isInternal, {
        ...atKey(spec, SERVICE_TYPE),
        problem: "It opens the REST API outside the cluster.",
        fix: 'Use "ClusterIP", or turn on "security.ssl.rest.authentication-enabled".',
      }),
    ];
  },
});
