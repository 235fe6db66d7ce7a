// A stateless job's first start has a check pod only where its wait could not explain each fault.
import { application, failed, ok, sharedSandbox, type Overrides } from "../support";

const box = sharedSandbox("first-start", {}, async () => {});

const stateless = (resource: string, { job, ...rest }: Overrides = {}) =>
  application({ resource, storage: undefined, ...rest, job: { upgradeMode: "stateless", ...job } });

test.each<[string, Overrides, ...(string | RegExp)[]]>([
  ["image", { image: "lab.invalid/flink:2.2.9" }, "lab.invalid/flink:2.2.9 cannot be pulled"],
  ["jar", { job: { jarURI: "local:///opt/flink/examples/conter.jar" } }, "conter.jar", "job.jarURI"],
  ["standalone-jar", { mode: "standalone", job: { jarURI: "local:///opt/flink/examples/conter.jar" } }, "conter.jar"],
  ["download", { job: { jarURI: "http://127.0.0.1:1/counter.jar" } }, "http://127.0.0.1:1/counter.jar"],
  [
    "python",
    { job: { jarURI: undefined, python: { file: "local:///opt/flink/job.py" } } },
    "The image has no file /opt/flink/job.py",
  ],
  ["dependency", { job: { dependencies: ["http://127.0.0.1:1/more.jar"] } }, "http://127.0.0.1:1/more.jar"],
  ["class", { job: { entryClass: "com.example.Conter" } }, "com.example.Conter", "job.entryClass"],
  ["secret", { env: { KEY: { secretKeyRef: { name: "nope", key: "k" } } } }, 'secret "nope" not found'],
  ["plugin", { plugins: ["gs-fs-hadoop"] }, "flink-gs-fs-hadoop-<version>.jar"],
  ["script", { job: { jarURI: undefined, sql: { script: "INSERT INTO nope SELECT 1;" } } }, "script has a mistake"],
])("a wrong %s is named", async (name, change, ...messages) => {
  box.stack.write(stateless(`wrong-${name}`, change));
  failed(await box.stack.up(), ...messages);
  if (name !== "script") ok(await box.stack.destroy());
});

test("the corrected program runs", async () => {
  box.stack.write(stateless("wrong-script"));
  expect(ok(await box.stack.up()).outputs.phase).toBe("running");
});
