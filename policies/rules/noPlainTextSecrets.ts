import { z } from "zod";
import { plainSecretsOf } from "../../sdk/spec/credentials";
import { deliveryAdvice } from "../../sdk/spec/secretAdvice";
import { defineRule } from "../rule";

export const noPlainTextSecrets = defineRule({
  id: "no-plain-text-secrets",
  reason: "Whoever can read the custom resource, ConfigMap or pod can read a secret that is written into it.",
  fix: "Give it as a Pulumi secret in env or flinkConfiguration, or in a manifest as a variable with secretKeyRef.",
  reads: [],
  settings: {
    secretNames: z.array(z.string()).default([]).describe("More keys, variables and flags whose values are secret."),
  },
  check: (spec, { isManifest }, { secretNames }) =>
    plainSecretsOf(spec, secretNames).map(({ path }) => ({
      path,
      problem: isManifest
        ? "It looks like a secret, and is stored in the custom resource in plain text, even if it is a Pulumi secret."
        : "It looks like a secret, and is not marked as one.",
      fix: isManifest
        ? "Put it in a Secret, and give it to the pods as a variable with valueFrom.secretKeyRef."
        : deliveryAdvice(spec.kind, spec, path),
    })),
});
