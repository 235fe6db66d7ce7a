import * as pulumi from "@pulumi/pulumi";
import * as library from "../../..";
import { pythonName } from "../../../cli/import/python";
import { COMPONENTS } from "../../../plugin/construct";
import { translateProperties } from "../../../plugin/pythonKeys";
import schema from "../../../plugin/schema.json";
import { resolveInputs } from "../../../sdk/pulumi/inputs";
import { SCHEMAS } from "../../../sdk/spec/schema";
import { mapLeaves } from "../../../sdk/spec/tree";
import { CLASS_NAMES } from "../../../sdk/spec/types";

const resources = schema.resources as Record<string, { inputProperties: object; properties: object }>;

test("the plugin serves every component, and the schema describes each", () => {
  const classes = Object.entries(library).filter(([name]) => name.startsWith("Flink"));
  expect(COMPONENTS).toEqual(Object.fromEntries(classes.map(([name, Class]) => [`flink:index:${name}`, Class])));
  expect(Object.keys(resources).sort()).toEqual(Object.keys(COMPONENTS).sort());
});

test.each(Object.entries(CLASS_NAMES))("a %s has all its arguments but transform", (kind, name) => {
  const own = Object.keys(resources[`flink:index:${name}`].inputProperties).filter((key) => key !== "rolloutGroup");
  expect(own.sort()).toEqual(Object.keys(SCHEMAS[kind].shape).sort());
});

test("each argument has a description, and none a default that an SDK would send", () => {
  const ofTypes = Object.entries(schema.types as Record<string, { properties?: object }>);
  const all = [
    ...Object.values(resources).flatMap(({ inputProperties, properties }) => [inputProperties, properties]),
    ...ofTypes.flatMap(([token, { properties }]) => (token.startsWith("flink:index:") && properties) || []),
  ].flatMap(Object.entries);
  const undescribed = all.filter(([, { description }]) => !description).map(([name]) => name);
  expect(undescribed).toEqual([]);
  mapLeaves(schema, (_, path) => expect(path.at(-1)).not.toBe("default"));
});

test("Python's names are translated wherever the schema has a property, also inside Outputs", async () => {
  const reference = () => ({ secret_key_ref: { name: "keys", key: "a_b" } });
  const inputs = {
    service_account: { annotations: { my_key: "a" } },
    metrics: { prometheus: pulumi.output({ pod_monitor: { labels: { pod_monitor: "a" } } }) },
    env: { A: reference(), secret_key_ref: "text" },
    flinkConfiguration: { s3: { deep: { key: reference() }, my_key: 1 } },
    extraSpec: { job_manager: reference() },
    restore: { from_: "latest" },
    job: { jar_uri: "a", jarURI: "b", no_such: 1 },
  };
  await translateProperties(schema, inputs, schema.resources["flink:index:FlinkApplication"].inputProperties);
  const secretKeyRef = { name: "keys", key: "a_b" };
  expect((await resolveInputs(inputs)).value).toEqual({
    serviceAccount: { annotations: { my_key: "a" } },
    metrics: { prometheus: { podMonitor: { labels: { pod_monitor: "a" } } } },
    env: { A: { secretKeyRef }, secret_key_ref: "text" },
    flinkConfiguration: { s3: { deep: { key: { secretKeyRef } }, my_key: 1 } },
    extraSpec: { job_manager: reference() },
    restore: { from: "latest" },
    job: { jar_uri: "a", jarURI: "b", no_such: 1 },
  });
});

test.each([
  ["jarURI", "jar_uri"],
  ["hostIPC", "host_ipc"],
  ["targetWWNs", "target_wwns"],
  ["setHostnameAsFQDN", "set_hostname_as_fqdn"],
  ["exec", "exec_"],
])("Python calls %s %s", (property, name) => expect(pythonName(property)).toBe(name));
