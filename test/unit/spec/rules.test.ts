import { formatFinding } from "../../../sdk/spec/findings";
import { SecretValue } from "../../../sdk/spec/marks";
import { RULES } from "../../../sdk/spec/rules";
import { application, keys, on, OPERATOR, parse } from "./arguments";
import { JOB_CASES } from "./cases/jobs";
import { KEY_CASES } from "./cases/keys";
import { KIND_CASES } from "./cases/kinds";
import { POD_CASES } from "./cases/pods";
import { SETTING_CASES } from "./cases/settings";
import { SQL_CASES } from "./cases/sql";
import { VALUE_CASES } from "./cases/values";

const CASES = {
  ...VALUE_CASES,
  ...KEY_CASES,
  ...JOB_CASES,
  ...KIND_CASES,
  ...SQL_CASES,
  ...SETTING_CASES,
  ...POD_CASES,
};

describe.each(Object.entries(CASES))("%s", (id, { fails, passes }) => {
  test.each(fails.map(([{ findings }, text]) => ({ findings, text })))("alone says $text", ({ findings, text }) => {
    expect(findings.map((finding) => [finding.rule, formatFinding(finding)])).toEqual([
      [id, expect.stringContaining(text)],
    ]);
  });

  test.each(passes)("and all other rules accept valid arguments %#", ({ findings }) => {
    expect(findings.map(formatFinding)).toEqual([]);
  });
});

test("every rule has cases, here or with the manifests", () => {
  const ids = RULES.map(({ id }) => id).filter((id) => !id.startsWith("manifest-"));
  expect(Object.keys(CASES).sort()).toEqual(ids.sort());
});

test.each([
  ["error", { image: "flink:1.20" }],
  ["error", { image: "mirror.example.com/library/flink:1.20" }],
  ["warning", { image: "registry.example.com/team/flink:1.20" }],
  ["error", { ...on("1.18"), ...keys({ "execution.checkpointing.dir": "s3://b/c" }) }],
  ["warning", { ...on("1.18"), ...keys({ "execution.checkpointing.num-retained": 2 }) }],
  ["warning", keys({ "pipeline.time-characteristic": "EventTime" })],
  ["error", keys({ "my.dsn": new SecretValue("hunter2") })],
  ["error", keys({ "s3.access-key": { secretKeyRef: { name: "s3", key: "id" } } })],
  ["warning", keys({ "taskmanager.numberOfSlots": 2 })],
  ["error", keys({ "kubernetes.taskmanager.annotations": "role:arn:aws" })],
  ["warning", keys({ "kubernetes.jobmanager.annotations": "role:arn:aws" })],
  ["warning", keys({ "taskmanager.registration.timeout": "never" })],
  ["warning", { ...OPERATOR, ...keys({ "high-availability": { type: "kubernetes", storageDir: "/tmp/ha" } }) }],
])("only what cannot work is refused: %s for %j", (severity, args) => {
  expect(application(args).findings.map((finding) => finding.severity)).toEqual([severity]);
});

test.each([
  {
    podTemplate: {
      spec: { containers: [{ name: "flink-main-container", volumeMounts: [{ name: "a", mountPath: "/a" }] }] },
    },
  },
  { storage: { directory: "hdfs://names/flink" } },
])("what a transform may mend is only a warning beside one: %j", (args) => {
  const severities = [false, true].map((isTransformed) => {
    const { findings } = parse("sessionCluster", { image: "flink:2.2.1", ...args }, { isTransformed });
    return findings.map(({ severity }) => severity);
  });
  expect(severities).toEqual([["error"], ["warning"]]);
});
