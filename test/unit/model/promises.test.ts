// Random sequences of edits, runs and faults, through the real providers, against a model of Flink and the operator.
// MODEL_SEED and MODEL_RUNS explore further than these.
import { simulate } from "./simulation";
import fc from "fast-check";
import type { Launch, RolloutRecord } from "../../../sdk/record/record";
import type { Target } from "../../../sdk/spec/types";
import { sequences, setups, type Shape } from "./sequences";
import { ModelWorld } from "./world";

const seed = Number(process.env.MODEL_SEED ?? 1);
const numRuns = Number(process.env.MODEL_RUNS ?? 500);
const TIMEOUT_MS = numRuns * 1000;

test.each<Shape>([
  { kind: "application", managedBy: "pulumi" },
  { kind: "application", managedBy: "operator" },
  { kind: "sessionJob", managedBy: "pulumi" },
  { kind: "sessionJob", managedBy: "operator" },
])(
  "the promises hold for $kind under $managedBy",
  (shape) =>
    fc.assert(
      fc.asyncProperty(setups(shape), sequences(shape), (setup, commands) => simulate(setup, commands)),
      { seed, numRuns, includeErrorInReport: true },
    ),
  TIMEOUT_MS,
);

class KeepsHaData extends ModelWorld {
  override async clearHighAvailability(): Promise<void> {}
}

class ForgetsState extends ModelWorld {
  override writeRecord(place: Target, record: RolloutRecord): Promise<void> {
    return super.writeRecord(place, { ...record, state: { kind: "none" } });
  }
}

class AssumesRunning extends ModelWorld {
  override async observe(...args: Parameters<ModelWorld["observe"]>) {
    const observation = await super.observe(...args);
    const { flink } = observation;
    if (flink?.job && /RUNNING|RESTARTING/.test(flink.job.state)) {
      flink.job = {
        ...flink.job,
        state: "RUNNING",
        "last-modification": 0,
        tasks: { total: 1, running: 1, finished: 0 },
      };
    }
    return { ...observation, flink: flink && { ...flink, exceptions: [] } };
  }
}

class RetriesUnderNewId extends ModelWorld {
  override async submit(launch: Launch, version: Parameters<ModelWorld["submit"]>[1]) {
    const result = await super.submit(launch, version);
    return result.status === "no-reply" ? super.submit({ ...launch, jobId: this.newId() }, version) : result;
  }
}

test.each([
  ["the old job's HA data is left in place", KeepsHaData, "application", /copies ran at once|state was lost/],
  ["the record does not keep the state", ForgetsState, "application", /state was lost/],
  ["a job that restarts passes for running", AssumesRunning, "application", /this version did not run/],
  ["a submission is repeated under a new id", RetriesUnderNewId, "sessionJob", /copies ran at once/],
] as const)(
  "the model finds a counterexample if %s",
  async (_rule, World, kind, violation) => {
    const shape = { kind, managedBy: "pulumi" } as const;
    const keepsThisPromise = fc.asyncProperty(setups(shape), sequences(shape), (setup, commands) =>
      simulate(setup, commands, World).catch((error: Error) => !violation.test(error.message.split("\n")[0] ?? "")),
    );
    expect(await fc.check(keepsThisPromise, { seed: 1, numRuns: 500, endOnFailure: true })).toMatchObject({
      failed: true,
    });
  },
  TIMEOUT_MS,
);
