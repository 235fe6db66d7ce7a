// The examples that are not a plain jar, with the warm strategy.
import * as fs from "node:fs";
import * as path from "node:path";
import { image, ok, sandbox, type Flink } from "../support";
import { BEAM_JAR, STORE_IMAGE } from "../support/lab";

test.each([
  ["sql", "2.2", {}],
  ["python", "python", {}],
  ["beam", "beam", { jar: BEAM_JAR }],
  ["beam", "beam", { jar: BEAM_JAR, python: "true" }],
] as [string, Flink, object][])("%s is upgraded warm, on the image %s with %j", async (example, flink, config) => {
  const box = await sandbox("warm", { flink: [flink], images: ["files"] });
  const { stack, kube, counter, namespace } = box;
  await box.addVolume("artifacts-files");
  await stack.useExample(example, {
    namespace,
    claimName: "state",
    storeImage: STORE_IMAGE,
    image: image(flink),
    ...config,
  });
  const program = fs.readFileSync(path.join(stack.folder, "index.ts"), "utf8");
  const up = async (nonce: number) => {
    stack.writeTypeScript(
      program.replace(/new FlinkApplication\(.*/, `$& upgrade: { strategy: "warm" }, restartNonce: ${nonce},`),
    );
    return ok(await stack.up()).outputs;
  };
  await up(1);
  // Beam's Python pipeline prints no count.
  const before = "python" in config ? undefined : await counter.read();
  expect((await up(2)).restoredFrom).toContain("savepoint-");
  expect(await kube.pods("pulumi-flink/cluster-id,component=jobmanager")).toHaveLength(1);
  if (before) expect(Math.min(...(await counter.read()).counts)).toBeGreaterThanOrEqual(before.last);
});
