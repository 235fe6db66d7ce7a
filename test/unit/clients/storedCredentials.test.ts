import { withValidCredentials } from "../../../sdk/clients/storedCredentials";
import { PATIENCE_MS } from "../support/eventually";
import { useApiServer } from "../support/fakeApiServer";
import { useScratchDirectory } from "../support/scratchDirectory";

jest.setTimeout(PATIENCE_MS);

const [api, scratch] = [useApiServer(), useScratchDirectory()];
const environment = { ...process.env };
afterAll(() => (process.env = environment));

function connectionWith(token: string, own: string, told = []) {
  api().token = "fresh";
  process.env.KUBECONFIG = scratch.write("own", own);
  return withValidCredentials({ kubeconfig: api().kubeconfig({ token }) }, (text) => told.push(text));
}

test("stored credentials that still work are used", async () => {
  expect((await connectionWith("fresh", api().kubeconfig({ token: "fresh" }))).kubeconfig).toContain("fresh");
});

test("expired ones give way to the user's own for the same server, which is said", async () => {
  const told = [];
  expect(await connectionWith("expired", api().kubeconfig({ token: "fresh" }), told)).toEqual({ context: "fake" });
  expect(told).toEqual([expect.stringContaining('context "fake"')]);
});

test("but never to a context of another server", async () => {
  const other = api().kubeconfig({ token: "fresh" }).replace(api().url, "https://other.invalid");
  await expect(connectionWith("expired", other)).rejects.toThrow("no longer accepts the credentials in Pulumi's state");
});
