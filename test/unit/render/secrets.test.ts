import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { render, renderSecret } from "../../../sdk/render";
import { SecretValue } from "../../../sdk/spec/marks";
import { CLUSTER_SHAPES, configurationIn, expanded, jobManagerPod, parsed, rendered, revision } from "./rendering";

const withSecrets = (value: string) => ({
  env: { TOKEN: new SecretValue(`${value}-env`) },
  flinkConfiguration: { "s3.secret-key": new SecretValue(`${value}-key`) },
  restartOn: [new SecretValue(`${value}-trigger`)],
});

test.each(CLUSTER_SHAPES)("secrets are in the Secret and nowhere else: %j", ({ kind, ...shape }) => {
  const { spec, secrets, findings } = parsed({ ...shape, ...withSecrets("hunter2") }, kind);
  if (!spec) throw new Error(JSON.stringify(findings));
  const objects = JSON.stringify(render(spec));
  expect(objects + JSON.stringify(spec)).not.toContain("hunter2");
  expect(renderSecret(spec, secrets).stringData).toEqual({
    "env.TOKEN": "hunter2-env",
    "config.s3.secret-key": "hunter2-key",
  });
  for (const key of Object.keys(secrets)) expect(objects).toContain(`{"name":"orders-secrets","key":"${key}"}`);
});

test.each(["pulumi", "operator"])("a new secret is a new revision under %s", (managedBy) => {
  const withToken = (value: string) => revision({ managedBy, env: { TOKEN: new SecretValue(value) } });
  expect(withToken("a")).toBe(withToken("a"));
  expect(withToken("a")).not.toBe(withToken("b"));
});

describe("the init container that adds secrets to the configuration", () => {
  /** Runs its script, with its two mounts in a temporary folder. */
  function runWith(flinkVersion: string, value: string) {
    const flinkConfiguration = { "s3.secret-key": { secretKeyRef: { name: "s3", key: "secret" } } };
    const objects = rendered({ flinkVersion, flinkConfiguration });
    const [file, text] = Object.entries(objects.configMap?.data ?? {}).find(([name]) => name.includes("conf")) ?? [];
    const folder = mkdtempSync(join(tmpdir(), "secrets-"));
    try {
      for (const name of ["from", "to"]) mkdirSync(join(folder, name));
      writeFileSync(join(folder, "from", file ?? ""), text ?? "");
      const [command = "", ...args] = (jobManagerPod(objects).spec?.initContainers?.[0]?.command ?? []).map((part) =>
        expanded(part)
          .replaceAll("/opt/flink/conf", "from")
          .replace(/(?<=[ >])\/flink-conf/g, "to"),
      );
      const env = { PATH: process.env.PATH, SECRET_0: value };
      const { status, stderr } = spawnSync(command, args, { cwd: folder, env, encoding: "utf8" });
      const data = { [file ?? ""]: readFileSync(join(folder, "to", file ?? ""), "utf8") };
      return { status, stderr, read: configurationIn({ configMap: { data } })["s3.secret-key"] };
    } finally {
      rmSync(folder, { recursive: true });
    }
  }

  test.each(["007", `a"b'c\\d`, "$(id) `id` & # x", "two\nlines\n"])("writes %j to config.yaml", (value) => {
    expect(runWith("2.2", value)).toMatchObject({ status: 0, read: value });
  });

  test("writes to flink-conf.yaml what that can carry, and otherwise fails without showing it", () => {
    expect(runWith("1.18", 'a"b: c\n')).toMatchObject({ status: 0, read: 'a"b: c' });
    const { status, stderr } = runWith("1.18", "hunter2#");
    expect(status).toBe(1);
    expect(stderr).toContain("s3.secret-key");
    expect(stderr).not.toContain("hunter2");
  });
});
