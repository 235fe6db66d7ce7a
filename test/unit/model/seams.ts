// Cuts the providers off from the network, and leaves all that decides something as it is. Import this first.
import type { Launch } from "../../../sdk/record/record";
import type { Search } from "../../../sdk/render/searchPod";
import type { Target, SessionJobSpec, Spec } from "../../../sdk/spec/types";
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

jest.mock("../../../providers/operation", () => ({
  ...jest.requireActual("../../../providers/operation"),
  operate: (_props: unknown, work: (world: ModelWorld) => unknown) => work(mockWorld()),
}));

jest.mock("../../../sdk/status/observer", () => ({
  withObserver: (_kubernetes: unknown, place: Target, use: (observer: unknown) => unknown) => {
    const world = mockWorld();
    return use({ observe: (question: Question | false) => world.observe(place, question) });
  },
}));

jest.mock("../../../sdk/check/check", () => ({
  ...jest.requireActual("../../../sdk/check/check"),
  checkVersion: async (_world: unknown, spec: Spec) => mockCheck(spec),
}));

jest.mock("../../../sdk/storage/searchTemplate", () => ({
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

jest.mock("../../../sdk/drivers/submission", () => ({
  ...jest.requireActual("../../../sdk/drivers/submission"),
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
