import { both, JOURNAL, sharedChaos, testFaults, type Fault } from "../support/chaos";
import { asApplication } from "../support/pipeline";
import { WARM } from "../support/warm";

const [HOLDING, SAVEPOINT, HANDOVER] = [
  /second cluster: the JobManager is starting/,
  /taking a savepoint/,
  /handing over/,
];
const [REMOVAL, ADOPTION, PROOF] = [/removing the old pods/, /moving the new pods/, /waiting for (its first|a first)/];

const retry = (blow: Fault["blow"], ...steps: RegExp[]): Fault[] => steps.map((at) => ({ blow, at, then: "retry" }));
const revert = (blow: Fault["blow"], ...steps: RegExp[]): Fault[] => steps.map((at) => ({ blow, at, then: "revert" }));

describe("a native application", () =>
  testFaults(asApplication({ ...JOURNAL, ...WARM }), [
    ...revert("kill -9, and the job runs on", HOLDING),
    ...both("kill -9", HANDOVER),
    ...retry("kill -9", SAVEPOINT, REMOVAL, ADOPTION),
    ...retry("a killed JobManager", HOLDING, SAVEPOINT, ADOPTION),
    ...retry("a killed held JobManager", SAVEPOINT, HANDOVER),
    ...retry("a crashed held JobManager", /second cluster: (\d of|the job is)/),
    ...retry("an API server restart", HOLDING, HANDOVER),
    { blow: "kill -9", at: /Rolling back[^]*removing the old pods/, then: "revert", isBad: true },
  ]));

describe("a standalone application", () =>
  testFaults(asApplication({ ...JOURNAL, ...WARM, mode: "standalone" }), [
    ...retry("kill -9", HOLDING, /Starting from/, PROOF),
    ...revert("kill -9", SAVEPOINT, ADOPTION),
    ...revert("kill -9 and a lost JobManager", SAVEPOINT),
    ...retry("Ctrl-C twice", HANDOVER),
    ...retry("a killed JobManager", HANDOVER, PROOF),
    ...retry("a killed held JobManager", HOLDING),
    ...retry("a crashed held JobManager", SAVEPOINT, REMOVAL),
    ...retry("an API server restart", SAVEPOINT, ADOPTION),
    { blow: "kill -9", at: HANDOVER, then: "revert", isBad: true },
  ]));

describe("in a row", () => {
  const chaos = sharedChaos(asApplication({ ...JOURNAL, ...WARM }));
  const clusters = new Set(["counter"]);
  test.each(Array.from({ length: 20 }, (_, index) => index + 1))("warm upgrade %i", async (count) => {
    expect(clusters.add(await chaos().upgrade()).size).toBe(count + 1);
  });
});
