// Programs in Python and YAML. `npm run test:languages` runs them under Pulumi.
import { spawnSync } from "node:child_process";
import fc from "fast-check";
import { parse } from "yaml";
import { readDocuments } from "../../../cli/import/documents";
import { writeProgram, type Language } from "../../../cli/import/program";
import { formatRemark } from "../../../cli/import/remarks";
import { findResources } from "../../../cli/import/resources";
import { shapesFrom, type Shapes } from "../../../cli/import/shapes";
import { kubernetesLibrary } from "../../../sdk/clients/connection";
import { deployment, SPEC, withMain } from "./programs";
import { sessionCluster, sessionJob, WITH_PLACEHOLDERS, WITH_SECRETS } from "./samples";

let shapes: Shapes;
beforeAll(async () => void (shapes = shapesFrom(await kubernetesLibrary())));

function written(language: Language, text: string, placeholders: "text" | "config" = "text") {
  const { resources } = findResources(readDocuments({ name: "in.yaml", text }).documents);
  return writeProgram(resources, { managedBy: "operator", placeholders, shapes }, language);
}

describe.each(["python", "yaml"] as const)("in %s", (language) => {
  test.each([
    ["a job and its cluster", sessionJob() + sessionCluster()],
    ["secrets", WITH_SECRETS],
    ["placeholders", WITH_PLACEHOLDERS],
    [
      "a pod, and a file",
      deployment({
        podTemplate: withMain({
          livenessProbe: { exec: { command: ["true"] } },
          resources: { limits: { myGpu: "1" } },
        }),
        logConfiguration: { "log4j-console.properties": "rootLogger.level = WARN\nmonitorInterval = 30\n" },
      }),
    ],
  ])("%s", (_, text) => expect(written(language, text, "config").program).toMatchSnapshot());
});

const texts = fc.sample(
  fc.string({
    unit: fc.constantFrom(..."a \"'\\\n\r\t${}#:%é\u2028\u0085\u007f\u200b😀", '"""', "on", "010", "\u{e0001}"),
  }),
  { seed: 1, numRuns: 300 },
);
const withTexts = deployment({ job: { ...SPEC.job, args: texts } });

test("in YAML, any text stays text", () => {
  const { args } = parse(written("yaml", withTexts).program, { version: "1.1" }).resources.orders.properties.job;
  expect(args).toEqual(texts.map((text) => text.replaceAll("$", () => "$$")));
  expect(written("yaml", withTexts).program).not.toMatch(/[\x7f\x85\u2028]/);
  expect(() => written("yaml", deployment({ flinkConfiguration: { "fn::readFile": "/etc/hosts" } }))).toThrow(
    "as a function",
  );
});

const hasPython = spawnSync("python3", ["--version"]).status === 0;

(hasPython ? test : test.skip)("in Python, any text stays text", () => {
  const standIn = `import json, sys, types
sys.modules["pulumi_flink"] = types.SimpleNamespace(FlinkApplication=lambda name, job, **rest: print(json.dumps(job["args"])))\n`;
  const { stdout, stderr } = spawnSync("python3", ["-"], { input: standIn + written("python", withTexts).program });
  expect([String(stderr), JSON.parse(String(stdout))]).toEqual(["", texts]);
});

test("a vendor's service account is kept by a transform in Python, and warned of in YAML", () => {
  const text = deployment({ serviceAccount: undefined, executionRoleArn: "arn" });
  expect(written("python", text).program).toContain("transforms=[without_service_account]");
  expect(written("yaml", text).remarks.map(formatRemark)).toContainEqual(
    expect.stringMatching(/^warning: .*no transforms/),
  );
});
