import { Provider, type ProviderArgs } from "@pulumi/kubernetes/provider";
import * as pulumi from "@pulumi/pulumi";
import { providerSettingsOf } from "../../../sdk/pulumi/providerSettings";
import { UNKNOWN } from "../../../sdk/spec/marks";
import { mockEngine } from "./support/mocks";

// A provider takes its defaults from the environment.
beforeEach(() => {
  const others = Object.entries(process.env).filter(([name]) => !/^(KUBECONFIG|PULUMI_K8S_)/.test(name));
  jest.replaceProperty(process, "env", Object.fromEntries(others));
});
afterEach(() => jest.restoreAllMocks());

const component = (name: string, options?: pulumi.ComponentResourceOptions) =>
  new pulumi.ComponentResource("test:index:Component", name, {}, options);

async function settingsWith(args: ProviderArgs) {
  const { provider, ...settings } = await providerSettingsOf(
    component("orders", { provider: new Provider("cluster", args) }),
  );
  return settings;
}

test.each([false, true])("each setting is read, and flags as text (preview: %s)", async (preview) => {
  await mockEngine({ preview });
  const names = { context: "a-context", cluster: "a-cluster", clusterIdentifier: "an-id" };
  const settings = await settingsWith({
    ...names,
    kubeconfig: pulumi.secret("a-kubeconfig"),
    deleteUnreachable: true,
    namespace: "jobs",
    renderYamlToDirectory: "out",
    enableConfigMapMutable: true,
  });
  expect(settings).toEqual({
    connection: { ...names, kubeconfig: "a-kubeconfig", deleteUnreachable: "true" },
    namespace: "jobs",
    rendersYaml: true,
    replacesConfigMaps: false,
  });
});

test("in a preview an unset setting is told from an unknown one", async () => {
  await mockEngine({ preview: true });
  expect(await settingsWith({ kubeconfig: pulumi.output(pulumi.unknown) })).toEqual({
    connection: { kubeconfig: UNKNOWN },
    rendersYaml: false,
    replacesConfigMaps: true,
  });
});

test("a parent's provider is found", async () => {
  await mockEngine();
  const parent = component("parent", { providers: [new Provider("cluster", { namespace: "jobs" })] });
  expect((await providerSettingsOf(component("orders", { parent }))).namespace).toBe("jobs");
});
