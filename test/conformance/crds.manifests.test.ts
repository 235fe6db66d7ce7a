// A spec pasted from a real manifest is a valid argument, and means what it meant.
import { parseAllDocuments } from "yaml";
import { render } from "../../sdk/render";
import type { CustomResource } from "../../sdk/render/objects";
import { parseArguments } from "../../sdk/spec/parse";
import { valueAt, withValueAt } from "../../sdk/spec/tree";
import type { Manager } from "../../sdk/spec/types";
import { faultsOf, filesIn } from "./crds.schemas";

const manifests = filesIn("manifests").flatMap(({ file, text }) =>
  parseAllDocuments(text)
    .map((document): CustomResource => document.toJS())
    .filter((manifest) => /^Flink(Deployment|SessionJob)$/.test(manifest?.kind))
    .map((manifest) => ({ file, manifest })),
);

function parsedUnder(managedBy: Manager, { kind, spec }: CustomResource) {
  const context = { name: "pasted", namespace: "default" };
  const { deploymentName: name, ...ofJob } = spec;
  const result =
    kind === "FlinkDeployment"
      ? parseArguments(spec.job ? "application" : "sessionCluster", { ...spec, managedBy }, context)
      : parseArguments("sessionJob", managedBy === "operator" ? spec : { ...ofJob, cluster: { name } }, context);
  return { spec: result.spec, errors: result.findings.filter(({ severity }) => severity === "error") };
}

/**
 * The operator needs a version, which some vendors' own operators fill in, a jar that it can reach, and
 * an image for each container that is not Flink's.
 */
const isValid = ({ manifest }: (typeof manifests)[number]): boolean =>
  faultsOf(manifest).length === 0 &&
  !/^<.*>$/.test(String(valueAt(manifest.spec, ["job", "jarURI"]))) &&
  !(manifest.kind === "FlinkSessionJob" && String(valueAt(manifest.spec, ["job", "jarURI"])).startsWith("local:")) &&
  !JSON.stringify(manifest.spec).includes('{"name":"flink-sql-container","volumeMounts"') &&
  (manifest.kind === "FlinkSessionJob" || "flinkVersion" in manifest.spec);

/** Without the fields that only spell out one of the operator's defaults. */
function withoutDefaults(spec: CustomResource["spec"]): CustomResource["spec"] {
  const defaults = Object.entries({ mode: "native", "job.args": [] });
  return defaults.reduce((rest, [field, value]) => {
    const path = field.split(".");
    return JSON.stringify(valueAt(rest, path)) === JSON.stringify(value) ? withValueAt(rest, path, undefined) : rest;
  }, spec);
}

/** What only the operator can do: act on its own keys, fetch a session job's jar, and place an application's. */
const NEEDS_THE_OPERATOR = ["operator-settings-need-the-operator", "no-ignored-keys", "jar-can-be-reached"];

test("most manifests are valid", () => {
  expect(manifests.filter(isValid).length).toBeGreaterThan(manifests.length / 2);
});

describe.each(manifests.filter(isValid))("$file", ({ manifest }) => {
  test("renders back to the same spec for the operator", () => {
    const { spec, errors } = parsedUnder("operator", manifest);
    const resource = spec && render(spec).resource;
    expect(errors).toEqual([]);
    expect(resource?.kind).toBe(manifest.kind);
    expect(resource?.spec).toEqual(withoutDefaults(manifest.spec));
    expect(resource && faultsOf(resource)).toEqual([]);
  });

  test("renders without the operator, unless it needs one", () => {
    const { spec, errors } = parsedUnder("pulumi", manifest);
    expect(errors.filter(({ rule }) => !NEEDS_THE_OPERATOR.includes(rule))).toEqual([]);
    expect(spec && render(spec).jobManager?.kind).toBe(manifest.kind === "FlinkDeployment" ? "Deployment" : undefined);
  });
});

test.each(manifests.filter((one) => !isValid(one)))("$file is not valid, and a preview says so", ({ manifest }) => {
  expect(parsedUnder("operator", manifest).errors).not.toEqual([]);
});
