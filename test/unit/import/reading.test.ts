import { readDocuments } from "../../../cli/import/documents";
import { findResources } from "../../../cli/import/resources";
import { sent } from "../../../cli/import/scalars";
import { mapLeaves } from "../../../sdk/spec/tree";

const read = (text: string) => readDocuments({ name: "in.yaml", text });
const values = (text: string) => read(text).documents.map(({ value }) => mapLeaves(value, sent));
const found = (text: string) => findResources(read(text).documents);
const resource = (name: string, rest = "") =>
  `{ apiVersion: flink.apache.org/v1beta1, kind: FlinkDeployment, metadata: { name: ${name} }, ${rest} }`;

test.each([
  ["0644", 420],
  ["0o644", 420],
  ["-0x10", -16],
  ["1_000", 1000],
  ["1e3", 1000],
  ["off", false],
  ["Yes", true],
  ['"yes"', "yes"],
  ["!!str 12", "12"],
  ["1:30", "1:30"],
  ["2024-01-02", "2024-01-02"],
  ["1.2.3", "1.2.3"],
  ["9007199254740993", "9007199254740993"],
  ["~", undefined],
])("%s is read as %j", (written, value) => {
  expect(values(`a: ${written}`)).toEqual([{ a: value }]);
});

test("a map's own keys win over merged ones, and the first merged map over the second", () => {
  const text = "a: &a { x: 1, z: 1 }\nb: &b { x: 2, w: 2, gone: 2 }\nc: { z: 3, <<: [*a, *b], gone: null }";
  expect(values(text)[0]).toHaveProperty("c", { x: 1, z: 3, w: 2 });
});

test("CRLF, byte order marks and empty documents leave no trace", () => {
  expect(values("\ufeff---\r\n# none\r\n---\r\na: |\r\n  b\r\n  c\r\n\ufeff---\r\nd: e")).toEqual([
    { a: "b\nc\n" },
    { d: "e" },
  ]);
});

test("a field is located at its line, and an absent one at its parent's", () => {
  const [, second] = read("a: 1\n---\nb:\n  - c: 1\n    d: 2\n").documents;
  expect([second.locate(["b", 0, "d"]), second.locate(["b", 0, "e", "f"])]).toEqual(["in.yaml:5", "in.yaml:4"]);
});

test("a repeated key is reported", () => {
  expect(values("a: 1\na: 2")).toEqual([{ a: 2 }]);
  expect(read("a: 1\na: 2").remarks).toMatchObject([{ level: "warning", where: "in.yaml:2" }]);
});

const laughs = Array.from({ length: 9 }, (_, n) => `k${n + 1}: &k${n + 1} [${Array(9).fill(`*k${n}`)}]`).join("\n");

test.each([
  ["a tab", "a:\n\tb: 1", /^in.yaml:2: .*Indent with spaces/],
  ["a colon in a value", "a: 1\nb: c: d", /^in.yaml:2: It is not valid YAML/],
  ["a Helm value", "a: 1\nb: {{ .Values.b }}", /^in.yaml:2: .*helm template/],
  ["a Helm block", "a: 1\n{{- if $on }}\nb: 1\n{{- end }}", /^in.yaml:2: .*helm template/],
  ["a quoted Helm value", `---\n${resource("a", 'spec: { image: "{{ .Values.image }}" }')}`, /^in.yaml:2: .*helm/],
  ["a placeholder in a flow list", "a: [${B}, c]", /^in.yaml:1: .*placeholder in quotes/],
  ["a Markdown fence", "```yaml\na: 1\n```", /^in.yaml:1: .*Markdown fence/],
  ["a no-break space", "a:\u00a01\nb: 2", /^in.yaml:1: .*no-break space/],
  ["a missing ---", "kind: A\nkind: B", /^in.yaml:2: .*"---"/],
  ["an alias of another document", "a: &a 1\n---\nb: *a", /^in.yaml:3: This alias has no anchor/],
  ["a tag", "a: !Ref b", /^in.yaml:1: .*YAML tag/],
  ["an alias of itself", "a: &a [*a]", /100 levels/],
  ["deep nesting", "[".repeat(50_000), /^in.yaml:1: .*100 levels/],
  ["dense input", "[".repeat(1_000_001), /more than 1000000 YAML tokens/],
  ["many aliases", `k0: &k0 a\n${laughs}`, /more than 1000 times/],
  ["large aliases", `a: &a ${"x".repeat(10_000)}\nb: [${Array(900).fill("*a")}]`, /larger than 8 MiB/],
  ["two versions of one resource", `${resource("a")}\n---\n${resource("a", "spec: {}")}`, /^in.yaml:3: .*in.yaml:1/],
])("%s is refused", (_what, text, message) => {
  expect(() => found(text)).toThrow(message);
});

test.each([
  'password: "hunter2\\q"',
  "password: |hunter2\n",
  "password: 'a' hunter2",
  "password: *hunter2",
  "] hunter2",
])("the refusal of %j does not quote it", (text) => {
  expect(() => read(text)).toThrow(/^in.yaml:1: (?!.*hunter2)/s);
});

test("braces that are not Helm's are text", () => {
  const spec = `spec: { a: "{{name}}.{{namespace}}", b: '{{ with secret "db" }}{{ .Data.user }}{{ end }}' }`;
  expect(found(resource("a", spec)).resources).toHaveLength(1);
});

test("lists are opened, and whatever is not imported is listed", () => {
  const items = [
    resource("a"),
    "{ kind: ConfigMap, metadata: { name: b } }",
    "{ apiVersion: example.com/v1, kind: FlinkCluster }",
    "{ kind: flinkdeployment }",
    resource("c, ownerReferences: [{ kind: FlinkBlueGreenDeployment, controller: false, name: x }]"),
    resource("f, labels: { flink.apache.org/canary: True }"),
    resource("g, deletionTimestamp: 2026-01-02T03:04:05Z"),
    "{ kind: FlinkBlueGreenDeployment }",
    resource("d, annotations: { pulumi-flink/launch: x }"),
    resource("a"),
  ];
  const { resources, remarks } = found(`kind: List\nitems:\n- ${items.join("\n- ")}\n---\n[${resource("e")}, text]`);
  expect(resources.map(({ locate }) => locate([]))).toEqual(["in.yaml:3", "in.yaml:14"]);
  expect(remarks.map(({ text }) => text)).toEqual([
    'ConfigMap "b"',
    "FlinkCluster is of example.com/v1, not of flinkoperator.k8s.io.",
    'flinkdeployment. Did you mean the kind "FlinkDeployment"?',
    'FlinkDeployment "c" belongs to the FlinkBlueGreenDeployment "x", and would be changed or deleted with it.',
    expect.stringContaining('"f" is a canary'),
    'FlinkDeployment "g" is being deleted.',
    expect.stringContaining("import its template as a FlinkDeployment"),
    'FlinkDeployment "d" belongs to a Pulumi program.',
    'FlinkDeployment "a" is also at in.yaml:3.',
    "It has no kind, so it is not a Kubernetes object.",
  ]);
});
