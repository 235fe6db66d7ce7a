// Random sequences of edits, runs and faults, through the real providers, loop, machine and drivers, against a model of
// Kubernetes, Flink and the operator. `npm run test:model` plays many more.
import fc from "fast-check";
import type { Submission } from "../../../sdk/clients/flinkTypes";
import { ModelClients } from "./clients";
import { ModelFlink } from "./flinkApi";
import { forkOf } from "./fork";
import { ModelKubernetes } from "./kubernetes";
import { DEFAULTS } from "./play";
import { sequences, setups, SHAPES, WARM } from "./sequences";
import { simulate, Simulation } from "./simulation";

const RUNS = 150;
const TIMEOUT_MS = 300_000;

test.each([...SHAPES, WARM])(
  "the promises hold for %j",
  (shape) =>
    fc.assert(
      fc.asyncProperty(setups(shape), sequences(shape), (setup, commands) => simulate(setup, commands)),
      { seed: 1, numRuns: RUNS, includeErrorInReport: true },
    ),
  TIMEOUT_MS,
);

test.each([...SHAPES, WARM])(
  "a copy of a simulation of %j goes on as the original does, and leaves that as it was",
  (shape) => {
    const property = fc.asyncProperty(setups(shape), sequences(shape), async (setup, [first, ...rest]) => {
      const original = new Simulation(setup);
      await original.play(first);
      const fork = forkOf(original);
      fc.pre(fork !== undefined);
      for (const simulation of [fork, original]) for (const command of rest) await simulation.play(command);
      expect(fork.universe.log).toEqual(original.universe.log);
    });
    return fc.assert(property, { seed: 1, numRuns: 10 });
  },
  TIMEOUT_MS,
);

const withKubernetes = (Kubernetes: typeof ModelKubernetes) =>
  class extends ModelClients {
    override kubernetes = new Kubernetes(this.run);
  };

class KeepsHaData extends ModelKubernetes {
  override async delete(name) {
    if (!name.metadata.name.endsWith("-config-map")) await super.delete(name);
  }
}

class ForgetsState extends ModelKubernetes {
  override writeRecord(configMap) {
    const record = JSON.parse(configMap.data["record.json"]);
    if (record.progress.state) record.progress.state = { kind: "none" };
    return super.writeRecord({ ...configMap, data: { "record.json": JSON.stringify(record) } });
  }
}

class OverwritesOthers extends ModelKubernetes {
  override writeRecord(configMap) {
    const { resourceVersion } = this.universe.records.get(configMap.metadata.name)?.metadata ?? {};
    return super.writeRecord({ ...configMap, metadata: { ...configMap.metadata, resourceVersion } });
  }
}

class AssumesRunning extends ModelClients {
  override async observe(target, question) {
    const { flink, ...observation } = await super.observe(target, question);
    const running = { state: "RUNNING", "last-modification": 0, tasks: { total: 1, running: 1, finished: 0 } };
    const job = flink?.job && /RUNNING|RESTARTING/.test(flink.job.state) ? { ...flink.job, ...running } : flink?.job;
    return { ...observation, flink: flink && { ...flink, job, exceptions: [] } };
  }
}

class SubmitsTwice extends ModelFlink {
  override run(jarId: string, submission: Submission) {
    return super
      .run(jarId, submission)
      .catch(() => super.run(jarId, { ...submission, jobId: this.cluster.universe.newId() }));
  }
}

class RetriesUnderNewId extends ModelClients {
  override flink(jobManager) {
    return new SubmitsTwice(this.run, jobManager);
  }
}

test.each([
  [
    "the old job's HA data is left in place",
    withKubernetes(KeepsHaData),
    "application",
    /copies ran at once|state was lost/,
  ],
  ["the record does not keep the state", withKubernetes(ForgetsState), "application", /state was lost/],
  ["a job that restarts passes for running", AssumesRunning, "application", /this version did not run/],
  ["a submission is repeated under a new id", RetriesUnderNewId, "sessionJob", /copies ran at once/],
] as const)(
  "the model finds a counterexample if %s",
  async (_rule, Clients, kind, violation) => {
    const shape = { kind, managedBy: "pulumi" } as const;
    const keepsThisPromise = fc.asyncProperty(setups(shape), sequences(shape), (setup, commands) =>
      simulate(setup, commands, { Clients }).catch((error: Error) => !violation.test(error.message.split("\n")[0])),
    );
    expect(await fc.check(keepsThisPromise, { seed: 1, numRuns: 500, endOnFailure: true })).toMatchObject({
      failed: true,
    });
  },
  TIMEOUT_MS,
);

test("the model notices if a write can overwrite another run's", async () => {
  const setup = { ...DEFAULTS, kind: "sessionJob" } as const;
  const raceAtEachMoment = async (Clients) => {
    for (let at = 0; at < 15; at++) {
      const upgrade = { do: "up", edit: { version: "better" }, race: { with: "itself", at } } as const;
      await simulate(setup, [{ do: "up" }, upgrade], { Clients });
    }
  };
  await raceAtEachMoment(ModelClients);
  await expect(raceAtEachMoment(withKubernetes(OverwritesOthers))).rejects.toThrow("VIOLATED");
});
