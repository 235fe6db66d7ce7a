// The same stack, previewed from TypeScript's runtime and through the plugin.
import { stringify } from "yaml";
import { pythonName } from "../cli/import/python";
import { prepareLanguages } from "../test/support/lab";
import { setYaml, writePython } from "../test/support/languages";
import { sandbox, type Sandbox } from "../test/support/sandbox";
import type { Stack } from "../test/support/stack";
import { costOf, timed, UP, type Cost } from "./command";
import { interleave, say, type Part } from "./part";
import { CLUSTER, jobOf } from "./programs";

const SIZE = 100;
const ARGUMENTS = { ...CLUSTER, job: { ...jobOf(1), state: "suspended" }, wait: { for: "nothing" } };
const NAMES = Array.from({ length: SIZE }, (_, index) => `job-${index}`);

const WRITERS: Record<string, (box: Sandbox) => Promise<void> | void> = {
  JavaScript: ({ stack }) =>
    stack.write(
      `for (const name of ${JSON.stringify(NAMES)}) new FlinkApplication(name, { namespace, ...${JSON.stringify(ARGUMENTS)} });`,
    ),
  Python: (box) => {
    const keywords = Object.entries(ARGUMENTS).map(([key, value]) => `${pythonName(key)}=${JSON.stringify(value)}`);
    return writePython(
      box,
      `for name in ${JSON.stringify(NAMES)}: flink.FlinkApplication(name, namespace=namespace, ${keywords.join(", ")})`,
    );
  },
  YAML: ({ stack, namespace }) => {
    const resource = { type: "flink:FlinkApplication", properties: { namespace, ...ARGUMENTS } };
    const resources = Object.fromEntries(NAMES.map((name) => [name, resource]));
    return setYaml(stack, stringify({ name: "test", runtime: "yaml", resources }, { aliasDuplicateObjects: false }));
  },
};

export const languages: Part = async ({ rounds }) => {
  await prepareLanguages();
  const stacks = new Map<string, Stack>();
  for (const [language, write] of Object.entries(WRITERS)) {
    say(`  setting up ${SIZE} in ${language}`);
    const box = await sandbox("bench", { flink: [] });
    await write(box);
    box.stack.env.PULUMI_SKIP_CHECKPOINTS = "true";
    await timed(box.stack, [...UP, "--parallel=64"]);
    stacks.set(language, box.stack);
  }
  const samples = await interleave<string, Cost>(rounds, [...stacks.keys()], (language) =>
    costOf(stacks.get(language) as Stack, ["preview", "--expect-no-changes"]),
  );
  return ["Python", "YAML"].map((language) => ({
    name: `Preview, ${SIZE}: ${language}`,
    unit: "s",
    samples: samples(language, "seconds"),
    baseline: samples("JavaScript", "seconds"),
    baselineNote: "in JavaScript",
    target: { ratio: 1.3 },
  }));
};
