// The model's side of `Clients`. Everything above that is the library's own: providers, loop, machine and drivers.
import type { PodPort } from "../../../sdk/clients/tunnel";
import type { ClusterTarget } from "../../../sdk/spec/types";
import type { Question } from "../../../sdk/status/flinkProbe";
import type { Observation } from "../../../sdk/status/observation";
import { ModelFlink } from "./flinkApi";
import { ModelKubernetes } from "./kubernetes";
import type { Run } from "./run";

export class ModelClients {
  kubernetes: ModelKubernetes;
  readonly files = {
    save: async () => "rehearsal.jar",
    downloadJar: async () => "job.jar",
    holdsClass: async (_jar: string, name: string) => !name.endsWith("unpullable"),
  };
  readonly report = {
    progress: () => undefined,
    info: (message: string) => this.run.say(message),
    warn: (message: string) => this.run.say(message),
  };
  private readonly values = new Map<string, unknown>();

  constructor(readonly run: Run) {
    this.kubernetes = new ModelKubernetes(run);
  }

  kubernetesAt() {
    return this.kubernetes;
  }

  flink(jobManager: PodPort) {
    return new ModelFlink(this.run, jobManager);
  }

  async observe(target: ClusterTarget, question: Question | false): Promise<Observation> {
    const { run } = this;
    const pause = run.strike();
    if (pause) await pause;
    run.universe.tick();
    const status = run.failureOfRead("kubernetes");
    if (status) {
      const apiProblem = { status, message: `HTTP ${status}` };
      return { now: this.now(), apiProblem, deployments: [], pods: [], events: [], logs: {} };
    }
    const observation = run.universe.observe(target, question);
    const ofFlink = observation.flink && run.failureOfRead("flink");
    if (!ofFlink) return observation;
    return { ...observation, flink: undefined, flinkProblem: { status: ofFlink, message: `HTTP ${ofFlink}` } };
  }

  async secretsBehind() {
    return undefined;
  }

  shared(name: string, create: () => unknown) {
    if (!this.values.has(name)) this.values.set(name, create());
    return this.values.get(name);
  }

  now() {
    return this.run.universe.now;
  }

  newId() {
    return this.run.universe.newId();
  }
}
