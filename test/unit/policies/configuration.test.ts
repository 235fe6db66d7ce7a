import Ajv from "ajv";
import { z } from "zod";
import manifest from "../../../package.json";
import {
  correctnessPack,
  correctnessRules,
  defineRule,
  policiesOf,
  productionPack,
  productionRules,
} from "../../../policies";
import correctnessManifest from "../../../policies/correctness/package.json";
import productionManifest from "../../../policies/production/package.json";
import { UNKNOWN } from "../../../sdk/spec/marks";
import { application, both, correctness, deployment, production, remediate, run, STATE, withKeys } from "./pack";

const TINY = deployment({ jobManager: { resource: { memory: "500m" } } });
const exempt = (resource: string, reason?: string) => ({ "memory-fits": { exemptions: [{ resource, reason }] } });

describe("an exemption", () => {
  test.each(["orders", "ord*", "urn:pulumi:dev::*::orders"])("for %s is reported, and does not block", (resource) => {
    expect(correctness(TINY, exempt(resource, "patched Flink"))).toMatchObject([
      { level: "advisory", message: expect.stringMatching(/^Exempt \(patched Flink\): spec.jobManager/) },
    ]);
  });

  test.each(["order", "o.ders", "urn:pulumi:prod::*"])("for %s is not one for this resource", (resource) => {
    expect(correctness(TINY, exempt(resource, "patched Flink"))).toMatchObject([{ level: "mandatory" }]);
  });

  test.each([undefined, " "])("needs a reason, not %j", (reason) => {
    expect(() => correctness(TINY, exempt("orders", reason))).toThrow(/exemptions\[0\]\.reason/);
    const schema = correctnessPack().policies.find(({ name }) => name === "memory-fits")?.configSchema;
    expect(
      new Ajv({ strict: false }).validate({ type: "object", ...schema }, exempt("orders", reason)["memory-fits"]),
    ).toBe(false);
  });
});

test.each([
  [{ maxMemroy: "2g" }, /Its settings are maxMemory, exemptions/],
  [{ maxMemory: "plenty" }, /Write it like "16g"/],
])("the setting %j is refused", (settings, message) => {
  expect(() => production(TINY, { "memory-cap": settings })).toThrow(message);
});

describe("remediation", () => {
  const CASES = [
    [
      "valid-option-values",
      withKeys({ "taskmanager.memory.managed.size": "0.5Gi" }),
      withKeys({ "taskmanager.memory.managed.size": "512m" }),
    ],
    ["no-forbidden-keys", withKeys({ "kubernetes.cluster-id": "orders" }), deployment()],
    ["supported-flink-version", deployment({ flinkVersion: "2.2", image: UNKNOWN }), deployment({ image: UNKNOWN })],
    [
      "keys-do-not-collide",
      withKeys({ "state.backend": "rocksdb", "state.backend.incremental": "true" }),
      withKeys({ "state.backend.type": "rocksdb", "state.backend.incremental": "true" }),
    ],
  ] as const;

  test.each(CASES)("%s leaves a manifest that passes", (id, before, after) => {
    expect(remediate(id, before)).toEqual(after.props);
    expect(both(after)).toEqual([]);
  });

  test("required-labels adds the labels that have a default", () => {
    const settings = { labels: ["team", "tier"], defaults: { tier: "standard" } };
    expect(remediate("required-labels", deployment(), settings)).toEqual(
      deployment({}, { labels: { tier: "standard" } }).props,
    );
  });

  test("is offered by just these rules", () => {
    const offered = [...correctnessRules, ...productionRules].filter(({ hasRemedy }) => hasRemedy).map(({ id }) => id);
    expect(offered.sort()).toEqual([...CASES.map(([id]) => id), "required-labels"].sort());
  });

  test.each([
    [
      "a size that could mean two things",
      "valid-option-values",
      withKeys({ "taskmanager.memory.managed.size": "1.5g" }),
      {},
    ],
    [
      "a nested key",
      "valid-option-values",
      deployment({ flinkConfiguration: { ...STATE, taskmanager: { "memory.managed.size": "1Gi" } } }),
      {},
    ],
    ["another cluster's id", "no-forbidden-keys", withKeys({ "kubernetes.cluster-id": "other" }), {}],
    [
      "a component",
      "no-forbidden-keys",
      application({ flinkConfiguration: { "kubernetes.cluster-id": "orders" } }),
      {},
    ],
    ["an exempt resource", CASES[0][0], CASES[0][1], { exemptions: [{ resource: "*", reason: "frozen" }] }],
  ])("leaves %s alone", (_name, id, resource, settings) => expect(remediate(id, resource, settings)).toBeUndefined());
});

test("a company's pack mixes these rules with its own", () => {
  const own = defineRule({
    id: "team-namespace",
    reason: "Jobs run in their team's namespace.",
    fix: "Move it.",
    reads: ["namespace"],
    settings: { prefix: z.string().default("team-") },
    check: ({ namespace }, _context, { prefix }) =>
      namespace.startsWith(prefix)
        ? []
        : [{ path: ["namespace"], value: namespace, problem: "Not a team's.", fix: "Move it." }],
  });
  const policies = policiesOf([...correctnessRules.filter(({ id }) => id === "memory-fits"), own]);
  expect(run({ policies, enforcementLevel: "mandatory" }, [TINY])).toMatchObject([
    { policy: "memory-fits" },
    { policy: "team-namespace", level: "mandatory", message: "metadata.namespace: Not a team's. Move it." },
  ]);
});

test("ids are unique across the packs, and each rule has a line of reason and of fix", () => {
  const policies = [...correctnessPack().policies, ...productionPack().policies];
  expect(new Set(policies.map(({ name }) => name)).size).toBe(policies.length);
  for (const { description, remediationSteps } of policies)
    expect(`${description}\n${remediationSteps}`).toMatch(/^.+\.\n.+\.$/);
});

test("the packs have the package's version", () => {
  expect([correctnessManifest.version, productionManifest.version]).toEqual([manifest.version, manifest.version]);
});
