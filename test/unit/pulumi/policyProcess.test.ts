// The real server of @pulumi/policy, with the pack that users run.
import * as grpc from "@grpc/grpc-js";
import * as pulumi from "@pulumi/pulumi";
import { AnalyzerClient } from "@pulumi/pulumi/proto/analyzer_grpc_pb";
import * as messages from "@pulumi/pulumi/proto/analyzer_pb";
import { Struct } from "google-protobuf/google/protobuf/struct_pb";
import { UNKNOWN } from "../../../sdk/spec/marks";
import { deployment, withKeys, type Declared } from "../policies/pack";
import { PATIENCE_MS } from "../support/eventually";
import { useScratchDirectory } from "../support/scratchDirectory";
import { urnFor } from "./support/engine";
import { call, PRELUDE, start } from "./support/process";

jest.setTimeout(PATIENCE_MS);

const PACK = `${PRELUDE}
  const { PolicyPack } = source("@pulumi/policy");
  new PolicyPack("pack", source("./policies").correctnessPack());
`;
const TOO_SMALL = { jobManager: { resource: { cpu: 1, memory: "500m" } } };

const project = useScratchDirectory();
let pack: ReturnType<typeof start>;
let client: AnalyzerClient;

beforeAll(async () => {
  project.write("package.json", '{ "version": "1.0.0" }');
  pack = start(process.execPath, [project.write("index.js", PACK)], project.path);
  client = new AnalyzerClient(await pack.address(), grpc.credentials.createInsecure());
  const policy = (level: number, properties = {}) =>
    new messages.PolicyConfig().setEnforcementlevel(level).setProperties(Struct.fromJavaScript(properties));
  const { MANDATORY, REMEDIATE } = messages.EnforcementLevel;
  const request = new messages.ConfigureAnalyzerRequest();
  request
    .getPolicyconfigMap()
    .set("memory-fits", policy(MANDATORY, { exemptions: [{ resource: "exempt", reason: "a test" }] }))
    .set("keys-do-not-collide", policy(REMEDIATE));
  await call(client, "configure", request);
});

afterAll(async () => {
  client?.close();
  await pack.stop();
});

function ask(method: string, { type, name, props }: Declared) {
  const options = new messages.AnalyzerResourceOptions();
  const request = new messages.AnalyzeRequest().setType(type).setName(name).setUrn(urnFor(type, name));
  return call(client, method, request.setOptions(options).setProperties(Struct.fromJavaScript(props)));
}

async function levelsOf(resource: Declared) {
  const diagnostics = (await ask("analyze", resource)).getDiagnosticsList();
  return diagnostics.filter((one) => one.getPolicyname() === "memory-fits").map((one) => one.getEnforcementlevel());
}

test("one violation of a mandatory policy can be advisory", async () => {
  expect(await levelsOf(deployment(TOO_SMALL))).toEqual([messages.EnforcementLevel.MANDATORY]);
  expect(await levelsOf(deployment(TOO_SMALL, { name: "exempt" }))).toEqual([messages.EnforcementLevel.ADVISORY]);
});

test("an unknown value does not stop a rule that has no need of it", async () => {
  expect(await levelsOf(deployment({ ...TOO_SMALL, image: UNKNOWN }))).toEqual([messages.EnforcementLevel.MANDATORY]);
});

test("a secret that a remedy moves to another key is still secret", async () => {
  const secret = { [pulumi.runtime.specialSigKey]: pulumi.runtime.specialSecretSig, value: "-Dpin=1" };
  const resource = withKeys({ "env.java.opts": secret, "env.java.opts.jobmanager": "-Xss1m" });
  const [remediation] = (await ask("remediate", resource)).getRemediationsList();
  const { flinkConfiguration } = remediation.getProperties().toJavaScript().spec;
  expect(flinkConfiguration["env.java.opts.all"]).toEqual(secret);
});
