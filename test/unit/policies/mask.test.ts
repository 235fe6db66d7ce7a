import * as pulumi from "@pulumi/pulumi";
import { maskSecrets, resolveInputs } from "../../../sdk/pulumi/inputs";

test("a component's inputs show policies where its secrets are, and not what they are", async () => {
  const inputs = maskSecrets({
    image: pulumi.output("flink:2.2"),
    env: { TOKEN: pulumi.secret("hunter2"), REGION: "eu" },
    flinkConfiguration: Promise.resolve(pulumi.secret({ "s3.secret-key": "hunter2" })),
  });
  expect((await resolveInputs(inputs)).value).toEqual({
    image: "flink:2.2",
    env: { TOKEN: "[secret]", REGION: "eu" },
    flinkConfiguration: { "s3.secret-key": "[secret]" },
  });
});
