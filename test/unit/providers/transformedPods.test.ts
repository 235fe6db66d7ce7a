import { withRevisionThatRuns } from "../../../sdk/lifecycle/transformedPods";
import { desiredFor, newLaunch } from "../../../sdk/machine/desired";
import { render } from "../../../sdk/render";
import { withValueAt } from "../../../sdk/spec/tree";
import { specOf } from "../render/rendering";

const spec = specOf({});
const plain = render(spec);
const launch = newLaunch(desiredFor(spec, plain), "id");
const labelled = (label: string, value?: string) =>
  withValueAt(plain.jobManager, ["spec", "template", "metadata", "labels", label], value);

async function equalRevision(get: () => Promise<unknown>, jobManager: typeof plain.jobManager, running = launch) {
  const version = { spec, transformed: { jobManager }, beforePulumiTransforms: {} };
  const desired = desiredFor(spec, { ...plain, jobManager });
  return (await withRevisionThatRuns({ get, create: async (object) => object } as never, desired, version, running))
    .equalRevision;
}

test.each([
  ["a label that the pods have", labelled("team", "a"), labelled("team", "a"), launch.revision],
  ["a label that they lack", plain.jobManager, labelled("team", "a"), undefined],
  ["another value", labelled("team", "a"), labelled("team", "b"), undefined],
  ["the removal of a label that they have", plain.jobManager, labelled("type"), undefined],
  ["a Deployment that is gone", undefined, labelled("team", "a"), undefined],
])("a transform restarts the job unless its change runs already: %s", async (_, live, wanted, expected) => {
  expect(await equalRevision(async () => live, wanted)).toBe(expected);
});

test("the launch of another version is restarted, and a read that fails is no answer", async () => {
  const live = labelled("team", "a");
  expect(await equalRevision(async () => live, live, { ...launch, revision: "other" })).toBeUndefined();
  await expect(equalRevision(() => Promise.reject(new Error("away")), live)).rejects.toThrow("away");
});
