// One run of `pulumi`, as the rollout's World. Each look and each change is a step, at which a fault may strike.
import { isFullyRunning, type JobOverview, type SavepointRequest } from "../../../sdk/clients/flinkTypes";
import { Failure } from "../../../sdk/status/failure";
import { newestOf } from "../../../sdk/machine/newestState";
import { recordNameOf, type Launch, type RolloutRecord } from "../../../sdk/record/record";
import { sightOf } from "../../../sdk/lifecycle/sight";
import type { Sight, SubmitResult, World } from "../../../sdk/lifecycle/world";
import type { Search } from "../../../sdk/render/searchPod";
import type { Target } from "../../../sdk/spec/types";
import type { Question } from "../../../sdk/status/flinkProbe";
import type { Observation } from "../../../sdk/status/observation";
import type { SearchResult } from "../../../sdk/storage/search";
import type { Deployment } from "./flink";
import { OperatorsResource, type Manifest } from "./operator";
import type { Version } from "./storage";
import type { Universe } from "./universe";

/** A number counts the moments before and after each step's effect. A text is the moment after the step that logs it. */
type Moment = number | string;

export interface Faults {
  killAt?: Moment;
  loseJobManagerAt?: Moment;
  savepointsFail?: boolean;
  /** What becomes of the first submission, whose reply is lost. */
  lostReply?: "arrived" | "arrives-late" | "arrives-much-later" | "never-arrives";
}

export class Killed extends Error {}

const REMOVAL_TICKS = 30;
const MOST_STEPS = 5000;

export class ModelWorld implements World {
  isKilled = false;
  private steps = 0;
  private hasLostReply = false;

  constructor(
    readonly universe: Universe,
    private readonly faults: Faults,
    private readonly loseJobManager: () => void,
  ) {}

  private strike(done?: string): void {
    const isNow = (moment?: Moment) => (typeof moment === "string" ? done?.includes(moment) : moment === this.steps);
    if (isNow(this.faults.loseJobManagerAt)) this.loseJobManager();
    if (isNow(MOST_STEPS)) this.universe.oracle.violated("a run never ended");
    if (isNow(this.faults.killAt) || isNow(MOST_STEPS)) this.isKilled = true;
    this.steps++;
    if (this.isKilled) throw new Killed();
  }

  async step<T>(description: string | undefined, effect: () => T): Promise<T> {
    this.strike();
    if (description) this.universe.log.push(`  ${description}`);
    const result = effect();
    this.strike(description);
    return result;
  }

  private readonly say = (message: string): void => void this.universe.log.push(`  says: ${message}`);
  report = { progress: (): void => undefined, info: this.say, warn: this.say };
  now = (): number => this.universe.now;
  newId = (): string => this.universe.newId();

  async readRecord(place: Target): Promise<RolloutRecord | undefined> {
    const json = this.universe.records.get(recordNameOf(place));
    return json && JSON.parse(json);
  }

  async writeRecord(place: Target, record: RolloutRecord): Promise<void> {
    const [name, json] = [recordNameOf(place), JSON.stringify(record)];
    if (this.universe.records.get(name) === json) return;
    const { step, state } = record;
    await this.step(`${name}: ${step}, ${JSON.stringify(state)}`, () => this.universe.records.set(name, json));
  }

  async readJobRecords({ name }: Target): Promise<RolloutRecord[]> {
    const records: RolloutRecord[] = [...this.universe.records.values()].map((json) => JSON.parse(json));
    return records.filter(({ launch }) => launch?.place.kind === "sessionJob" && launch.place.cluster === name);
  }

  async observe(place: Target, question: Question | false = {}): Promise<Observation> {
    this.strike();
    this.universe.tick();
    return this.universe.observe(place, question);
  }

  async look(launch: Launch, triggerId?: string): Promise<Sight> {
    const { place } = launch;
    const jobId = place.managedBy === "pulumi" ? launch.jobId : undefined;
    const sight = sightOf(await this.observe(place, { jobId, triggerId }), launch);
    const { flink } = sight;
    if (flink?.job && (isFullyRunning(flink.job) || newestOf(flink.checkpoints))) return sight;
    return { ...sight, haCheckpoint: this.universe.cluster(place.cluster).haCheckpoints.get(sight.jobId ?? "")?.id };
  }

  private jobOf({ place }: Launch, { jid }: JobOverview) {
    return this.universe.cluster(place.cluster).jobs?.get(jid);
  }

  stopWithSavepoint(launch: Launch, job: JobOverview, request: SavepointRequest): Promise<void> {
    return this.step("stop with a savepoint", () => this.jobOf(launch, job)?.stopWithSavepoint(request));
  }

  /** As the search pod does it. A snapshot's place in the storage's order is its time. */
  search({ folders, paths }: Search): Promise<SearchResult> {
    return this.step("search the storage", () => {
      const all = [...this.universe.storage.keys()].map((path, time) => ({ path, time }));
      const isIn = (path: string, folder: Search["folders"][0]) =>
        path.startsWith(`${folder.path}/`) &&
        new RegExp(`^(${folder.pattern})$`).test(path.slice(folder.path.length + 1).split("/")[0]);
      const newest = all.findLast(({ path }) => folders.some((folder) => isIn(path, folder)));
      const times = new Map(all.filter(({ path }) => paths.includes(path)).map(({ path, time }) => [path, time]));
      return { found: { newest, times } };
    });
  }

  cancel(launch: Launch, job: JobOverview): Promise<void> {
    return this.step("cancel", () => this.jobOf(launch, job)?.cancel());
  }

  submit({ place, jobId = "", restoreFrom }: Launch, version: Version): Promise<SubmitResult> {
    const arrive = (): SubmitResult => this.universe.cluster(place.cluster).submit({ jobId, version, restoreFrom });
    return this.step(`submit ${version} as ${jobId.slice(6, 12)}`, () => {
      const { lostReply } = this.faults;
      if (!lostReply || this.hasLostReply) return arrive();
      this.hasLostReply = true;
      const { jobs } = this.universe.cluster(place.cluster);
      // A request does not outlive the JobManager that it was sent to.
      const arriveLate = (): unknown => jobs === this.universe.cluster(place.cluster).jobs && arrive();
      if (lostReply === "arrived") arrive();
      if (lostReply.startsWith("arrives-"))
        this.universe.delayed.push({ ticksLeft: lostReply === "arrives-late" ? 6 : 20, arrive: arriveLate });
      return { status: "no-reply" };
    });
  }

  removePods({ cluster: name }: Target): Promise<void> {
    const cluster = this.universe.cluster(name);
    return this.step(`remove the pods of ${name}`, () => {
      // The job runs on for as long as its pods take to end.
      this.universe.tick();
      cluster.deploy(cluster.deployment && { ...cluster.deployment, replicas: 0 });
    });
  }

  clearHighAvailability({ cluster }: Target, keepJob?: string): Promise<void> {
    return this.step(`clear the HA data of ${cluster}${keepJob ? ", but for the checkpoints" : ""}`, () =>
      this.universe.cluster(cluster).clearHighAvailability(keepJob),
    );
  }

  async fieldManagerOf({ name }: Target): Promise<string | undefined> {
    return this.universe.resources.has(name) ? "pulumi-kubernetes" : undefined;
  }

  applyDeployment(name: string, deployment: Deployment | undefined): Promise<void> {
    const [cluster, json] = [this.universe.cluster(name), JSON.stringify(deployment)];
    return this.step(`apply Deployment ${name}: ${json}`, () => {
      if (json !== JSON.stringify(cluster.deployment)) cluster.deploy(deployment);
    });
  }

  applyCustomResource(manifest: Manifest): Promise<void> {
    const { resources } = this.universe;
    const { name } = manifest.metadata;
    return this.step(`apply ${manifest.kind} ${name}: ${JSON.stringify(manifest.spec.job)}`, () => {
      if (resources.has(name)) resources.get(name)?.apply(manifest);
      else resources.set(name, new OperatorsResource(manifest, this.universe));
    });
  }

  async deleteCustomResource({ name }: Pick<Target, "name">): Promise<void> {
    const { resources } = this.universe;
    await this.step(`delete resource ${name}`, () => resources.get(name)?.delete());
    for (let tick = 0; tick < REMOVAL_TICKS && resources.has(name); tick++) this.universe.tick();
    if (resources.has(name)) throw new Failure({ summary: `A finalizer holds ${name}.`, next: "Run this again." });
  }

  // The rest is what the providers use of a ClusterWorld beyond the World.
  readonly records = {
    uidOf: (): string => "uid",
    delete: (place: Target): Promise<boolean> =>
      this.step(`delete ${recordNameOf(place)}`, () => this.universe.records.delete(recordNameOf(place))),
  };

  private configMap(name: string) {
    const record = this.universe.records.get(name);
    if (record) return { data: { "record.json": record } };
    const [, cluster = "", jobId = ""] = /^(.*)-([\da-f]{32})-config-map$/.exec(name) ?? [];
    const checkpoint = this.universe.clusters.get(cluster)?.haCheckpoints.get(jobId);
    return checkpoint && { data: { [`checkpointID-${checkpoint.id}`]: "" } };
  }

  readonly kubernetes = {
    world: this,
    server: async (): Promise<string> => "model",
    list: async () => ({ items: [] }),
    apply: (manifest: Manifest): Promise<void> => this.applyCustomResource(manifest),
    get: async ({ kind, metadata: { name } }: Manifest) => {
      const place: Target = { kind: "application", managedBy: "operator", namespace: "default", name, cluster: name };
      const { deployments, resource } = this.universe.observe(place, false);
      if (kind === "ConfigMap") return this.configMap(name);
      return kind === "Deployment" ? deployments[0] : kind === "FlinkCluster" ? undefined : resource;
    },
  };
}
