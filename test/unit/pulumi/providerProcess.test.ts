// Pulumi's real launcher and dynamic-provider process, with a provider that is made of this folder's parts.
import { symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import * as grpc from "@grpc/grpc-js";
import { ResourceProviderClient } from "@pulumi/pulumi/proto/provider_grpc_pb";
import * as messages from "@pulumi/pulumi/proto/provider_pb";
import { Status } from "@pulumi/pulumi/proto/status_pb";
import { Struct } from "google-protobuf/google/protobuf/struct_pb";
import { providerText, searchingText } from "../../../sdk/pulumi/providerText";
import { eventually, PATIENCE_MS } from "../support/eventually";
import { useScratchDirectory } from "../support/scratchDirectory";
import { startEngine, urnFor } from "./support/engine";
import { call, PRELUDE, start } from "./support/process";

jest.setTimeout(PATIENCE_MS);

const PULUMI = dirname(require.resolve("@pulumi/pulumi"));
const OWNER = urnFor("test:index:Component", "orders");
const RUNTIME = `${PRELUDE}
  const { reporterFor } = source("./sdk/pulumi/engine");
  const { whileEngineLives } = source("./sdk/pulumi/engineWatch");
  const { errorForEngine, hideBlankErrorLines, PartialFailure } = source("./sdk/pulumi/providerErrors");
  hideBlankErrorLines();

  const actions = {
    succeed() {},
    async report({ owner }) {
      const report = reporterFor(owner, (text) => text.replace("hunter2", "***"));
      report.progress("starting");
      report.progress("starting");
      report.info("the password is hunter2");
      report.warn("<{%fg 1%}>red");
      await report.flush();
    },
    fail() {
      throw errorForEngine("It broke.");
    },
    failPartly(props) {
      const outs = { ...props, phase: "failed", absent: undefined };
      throw errorForEngine("It broke.", new PartialFailure("not yet cleaned", "kept-id", outs));
    },
    crash() {
      throw new Error("A bug.");
    },
  };
  const act = (props) => whileEngineLives(async () => {
    await actions[props.action](props);
    return { id: "new-id", outs: props };
  });
  const last = (...args) => act(args.at(-1));
  exports.job = { create: last, update: last, check: last, diff: last, read: last, delete: last };
`;

const project = useScratchDirectory();
let engine: Awaited<ReturnType<typeof startEngine>>;
let provider: ReturnType<typeof start>;
let client: ResourceProviderClient;
let shortText: string;

beforeAll(async () => {
  project.write("node_modules/pulumi-flink/package.json", '{ "exports": { "./runtime": "./runtime.js" } }');
  project.write("node_modules/pulumi-flink/runtime.js", RUNTIME);
  symlinkSync(dirname(PULUMI), join(project.path, "node_modules/@pulumi"));
  // From a subfolder, as Jest's createRequire starts one folder further up than Node's.
  const cwd = jest.spyOn(process, "cwd").mockReturnValue(join(project.path, "stack"));
  shortText = providerText("job");
  cwd.mockRestore();

  engine = await startEngine();
  provider = start("sh", [join(PULUMI, "pulumi-resource-pulumi-nodejs"), engine.address], project.path);
  client = new ResourceProviderClient(await provider.address(), grpc.credentials.createInsecure());
});

afterAll(async () => {
  client?.close();
  await provider.stop();
  engine.kill();
});

function ask(method: string, action: string, text = shortText) {
  const props = Struct.fromJavaScript({ action, owner: OWNER, __provider: text });
  const requests = {
    check: new messages.CheckRequest().setOlds(props).setNews(props),
    diff: new messages.DiffRequest().setOlds(props).setNews(props),
    create: new messages.CreateRequest().setProperties(props),
    update: new messages.UpdateRequest().setOlds(props).setNews(props),
    read: new messages.ReadRequest().setProperties(props),
    delete: new messages.DeleteRequest().setProperties(props),
  };
  return call(client, method, requests[method]);
}

const failureOf = (method: string, action: string) => ask(method, action).catch((error) => error);
const detailsOf = (error) => error.metadata.get("grpc-status-details-bin");

test("both forms of the provider's text are loaded", async () => {
  expect(shortText).not.toBe(searchingText("job"));
  for (const text of [shortText, searchingText("job")]) {
    expect((await ask("create", "succeed", text)).getId()).toBe("new-id");
  }
});

test("reports reach the engine in order, on the component's line", async () => {
  await ask("create", "report");
  expect(engine.logs).toEqual([
    { severity: "INFO", urn: OWNER, message: "starting", isEphemeral: true },
    { severity: "INFO", urn: OWNER, message: "the password is ***", isEphemeral: false },
    { severity: "WARNING", urn: OWNER, message: "<{ %fg 1%}>red", isEphemeral: false },
  ]);
});

test.each(["create", "update"])("a partial failure of %s carries its id, properties and reason", async (method) => {
  const [status] = detailsOf(await failureOf(method, "failPartly"));
  const [detail] = Status.deserializeBinary(status).getDetailsList();
  expect(detail.getTypeName()).toBe("pulumirpc.ErrorResourceInitFailed");

  const failure = messages.ErrorResourceInitFailed.deserializeBinary(detail.getValue_asU8());
  expect(failure.getId()).toBe("kept-id");
  expect(failure.getReasonsList()).toEqual(["It broke."]);
  expect(failure.getProperties().toJavaScript()).toEqual({
    action: "failPartly",
    owner: OWNER,
    phase: "failed",
    __provider: shortText,
  });
});

test.each(["check", "diff", "create", "update", "read", "delete"])("a failure of %s is its message", async (method) => {
  const error = await failureOf(method, "fail");
  expect(error.details).toBe("It broke.");
  expect(detailsOf(error)).toEqual([]);
});

test("our errors print no colon and no stack, and any other is still printed", async () => {
  for (const method of ["check", "diff", "read", "delete"]) await failureOf(method, "fail");
  await failureOf("diff", "crash");
  // The pipe keeps its order, so whatever our errors had printed would come first.
  await eventually(() => expect(provider.printed.stderr).toContain("A bug."));
  expect(provider.printed.stderr).toMatch(/^Error: A bug\.: Error: A bug\.\n +at /);
});

// Last, as it ends the process that the tests share.
test("the process ends when the engine is killed", async () => {
  await ask("create", "succeed");
  engine.kill();
  expect(await provider.exitCode).toBe(1);
});
