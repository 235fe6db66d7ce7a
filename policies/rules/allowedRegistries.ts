import { z } from "zod";
import { parseImage } from "../../sdk/spec/images";
import { when } from "../../sdk/spec/rules/rule";
import { imagesOf } from "../pods";
import { defineRule } from "../rule";

export const allowedRegistries = defineRule({
  id: "allowed-registries",
  reason: "An image from elsewhere has not passed the checks of your own registry.",
  fix: "Copy the image to a registry on the list.",
  reads: [],
  settings: {
    registries: z
      .array(z.string().min(1))
      .default([])
      .describe('Registries or paths in them, such as "ghcr.io/acme" or "docker.io/library/flink". Empty allows all.'),
  },
  check: (spec, context, { registries }) =>
    (registries.length > 0 ? imagesOf(spec, context) : []).flatMap((at) => {
      const { repository } = parseImage(at.value);
      const isAllowed = registries.some((prefix) => `${repository}/`.startsWith(prefix.replace(/\/*$/, "/")));
      return when(!isAllowed, {
        ...at,
        problem: "Its registry is not on the list.",
        fix: `Use an image under ${registries.join(" or ")}.`,
      });
    }),
});
