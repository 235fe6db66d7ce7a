// Cuts the providers off from the network, and leaves all that decides something as it is. Import this first.
import type { Launch } from "../../../sdk/lifecycle/record";
import type { Search } from "../../../sdk/render/searchPod";
import type { Place, SessionJobSpec, Spec } from "../../../sdk/spec/types";
import type { Question } from "../../../sdk/status/flinkProbe";
import type { Version } from "./storage";
import type { ModelWorld } from "./world";

let current: ModelWorld;

export function enter(world: ModelWorld): void {
  current = world;
}

function mockWorld(): ModelWorld {
  jest.setSystemTime(current.now());
  return current;
}

function mockCheck(spec: Spec): void {
  if (!JSON.stringify(spec).includes("unpullable")) return;
  throw new Error("The image cannot be pulled.");
}

jest.useFakeTimers({
  doNotFake: ["nextTick", "queueMicrotask", "setImmediate", "setTimeout", "performance", "hrtime"],
});

jest.mock("../../../sdk/lifecycle/operation", () => ({
  ...jest.requireActual("../../../sdk/lifecycle/operation"),
  operate: (_props: unknown, work: (world: ModelWorld) => unknown) => work(mockWorld()),
}));

jest.mock("../../../sdk/status/observer", () => ({
  withObserver: (_kubernetes: unknown, place: Place, use: (observer: unknown) => unknown) => {
    const world = mockWorld();
    return use({ observe: (question: Question | false) => world.observe(place, question) });
  },
}));

jest.mock("../../../sdk/lifecycle/check", () => ({
  ...jest.requireActual("../../../sdk/lifecycle/check"),
  checkVersion: async (_world: unknown, spec: Spec) => mockCheck(spec),
}));

jest.mock("../../../sdk/lifecycle/searchTemplate", () => ({
  searchAs: (world: ModelWorld, _spec: Spec, _objects: unknown, search: Search) => world.search(search),
}));

jest.mock("../../../sdk/clients/flink", () => ({
  Flink: class {
    constructor(
      private readonly kubernetes: ModelWorld["kubernetes"],
      private readonly jobManager: { pod: string },
    ) {}

    async configuration() {
      const { universe } = this.kubernetes.world;
      const { directory } = universe.cluster(this.jobManager.pod);
      const ha = { "high-availability.type": "kubernetes", "high-availability.storageDir": `${directory}/ha` };
      return {
        "state.checkpoints.dir": `${directory}/checkpoints`,
        "state.savepoints.dir": `${directory}/savepoints`,
        ...(universe.setup.hasHighAvailability && ha),
      };
    }
  },
}));

jest.mock("../../../sdk/lifecycle/submission", () => ({
  ...jest.requireActual("../../../sdk/lifecycle/submission"),
  Submitter: class {
    constructor(
      private readonly world: ModelWorld,
      private readonly spec: SessionJobSpec,
    ) {}

    check = async () => mockCheck(this.spec);
    submit = (launch: Launch) => this.world.submit(launch, this.spec.job.entryClass as Version);
    close = async () => undefined;
  },
}));

// The rest is pure, and would take most of the time. Equal specs are one object, so they serve as keys.
function mockRemembered(path: string, names: string[], keysOf: (...args: unknown[]) => unknown[]) {
  const actual = jest.requireActual(path);
  const remembered = (name: string) => {
    const results = new Map<unknown, Map<unknown, unknown>>();
    return (...args: unknown[]) => {
      const [first, second] = keysOf(...args);
      const known = results.get(first) ?? new Map();
      if (!known.has(second)) results.set(first, known.set(second, actual[name](...args)));
      return known.get(second);
    };
  };
  return { ...actual, ...Object.fromEntries(names.map((name) => [name, remembered(name)])) };
}

jest.mock("../../../sdk/render", () =>
  mockRemembered("../../../sdk/render", ["render", "revisionOf"], (spec) => [spec]),
);

jest.mock("../../../sdk/spec/changes", () =>
  mockRemembered("../../../sdk/spec/changes", ["changedFields", "restartingFields"], (...specs) => specs),
);

jest.mock("../../../sdk/spec/digest", () =>
  mockRemembered("../../../sdk/spec/digest", ["digest"], (value) => [JSON.stringify(value)]),
);
