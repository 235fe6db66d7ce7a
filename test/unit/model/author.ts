// The user who edits the program.
import { isActive } from "../../../sdk/record/ownership";
import { parseRecord } from "../../../sdk/record/parse";
import { launchOf } from "../../../sdk/record/progress";
import type { Edit } from "./commands";
import type { FlinkCluster } from "./flink";
import { EMPTY } from "./oracle";
import { FIRST_PROGRAM, type Program } from "./program";
import { canRead } from "./storage";
import type { Universe } from "./universe";

export class Author {
  program = FIRST_PROGRAM;
  hasRenamed = false;
  lastGreen = FIRST_PROGRAM;
  private lastApplied?: string;
  private restores = 0;
  /** What no edit changes until an `up` is green. */
  private kept?: Partial<Program>;

  constructor(private readonly universe: Universe) {}

  private get oracle() {
    return this.universe.oracles.main;
  }

  get hasNewestRestore(): boolean {
    const { restore } = this.program;
    return restore?.id === String(this.restores) && restore.from !== "latest";
  }

  restoring(from: string): Partial<Program> {
    if (from === "latest") this.oracle.acceptWhatIsLeft(this.universe.storage);
    else this.oracle.restoreWritten(from);
    return { restore: { id: String(++this.restores), from } };
  }

  /** A restore to "latest" that has yet to act asks for what is there when it does. */
  sawLostSavepoint(isUnwatched: boolean): void {
    const { restore } = this.program;
    const isPending = restore?.id !== this.lastGreen.restore?.id || isUnwatched;
    if (restore?.from === "latest" && isPending) this.oracle.acceptWhatIsLeft(this.universe.storage);
  }

  private edited(edit: Edit): Program {
    const { history } = this.oracle;
    if (edit === "revert") return this.lastGreen;
    if (typeof edit === "object") return { ...this.program, ...edit };
    if (edit === "restore-latest") {
      const hasState = this.universe.setup.upgradeMode !== "stateless" && history.length > 0;
      return hasState ? { ...this.program, ...this.restoring("latest") } : this.program;
    }
    const { setup, storage } = this.universe;
    const left = history.filter(({ path }) => !setup.keepsOne || storage.has(path));
    const oldest =
      edit === "restore-savepoint" ? left.find((one) => one.isSavepoint && canRead("good", one)) : undefined;
    return { ...this.program, ...this.restoring(oldest?.path ?? EMPTY) };
  }

  edit(edit: Edit = {}): void {
    this.program = { ...this.edited(edit), ...this.kept };
    const { clusterTag, flinkVersion, waitsForNothing, restarts, ...job } = this.program;
    this.hasRenamed ||= job.name !== FIRST_PROGRAM.name || job.clusterName !== FIRST_PROGRAM.clusterName;
    // A batch job may run once for each version of its arguments.
    const text = JSON.stringify([job, this.universe.setup.kind === "application" && flinkVersion]);
    if (text !== this.lastApplied) this.oracle.batchMayRunAgain();
    this.lastApplied = text;
  }

  sawGreen(): void {
    this.lastGreen = this.program;
    this.keepNothing();
  }

  keepNothing(): void {
    this.kept = undefined;
  }

  sawDestroy(): void {
    this.lastApplied = undefined;
  }

  /** An adoption has to match what runs. */
  keepAll(): void {
    const { restore, ...rest } = this.program;
    this.kept = rest;
  }

  /** After a destroy, only the names that the job had lead back to its state. */
  keepNames(): void {
    const stored = this.universe.records.get(`${this.program.name}-job-record`);
    const hasHadName = stored && (parseRecord(stored).ownership.status !== "reserved" || launchOf(parseRecord(stored)));
    const { name, clusterName } = hasHadName ? this.program : this.lastGreen;
    this.kept = { name, clusterName, ...this.kept, ...this.namesInUse() };
  }

  private namesInUse(): Partial<Program> {
    for (const [name, configMap] of this.universe.records) {
      if (/^report-|-cluster-/.test(name) || !isActive(parseRecord(configMap))) continue;
      const clusterName = configMap.metadata!.labels!["pulumi-flink/cluster"];
      return {
        name: name.replace("-job-record", ""),
        ...(this.universe.setup.kind === "sessionJob" && { clusterName }),
      };
    }
    return {};
  }

  /** A session cluster that is down is repaired as it is, before it is renamed or upgraded. */
  goodProgram(): Partial<Program> {
    const good: Partial<Program> = { version: "good", clusterTag: "good", isSuspended: false, waitsForNothing: false };
    if (this.universe.setup.kind === "application") return good;
    const down = [...this.universe.clusters.values()].filter(({ jobs }) => !jobs);
    const cluster =
      down.find(({ haGraphs }) => haGraphs.size > 0) ??
      down.findLast(({ isCrashing }) => isCrashing) ??
      down.find((one) => one === this.presentCluster() && !one.hasPods);
    if (!cluster) return good;
    const image = [...cluster.haGraphs.values()][0]?.flink ?? cluster.deployment!.image;
    return { ...good, clusterName: cluster.name, flinkVersion: /\d\.\d+/.exec(image)![0] };
  }

  /** The session cluster that the stack has last launched. */
  private presentCluster(): FlinkCluster | undefined {
    const { clusters, records } = this.universe;
    return [...clusters.values()].find(({ name, deployment }) => {
      const stored = records.get(`${name}-cluster-record`);
      return deployment && stored && isActive(parseRecord(stored));
    });
  }

  /** The last green program, with the session cluster as it is now. */
  withoutClusterChange(): Partial<Program> {
    const cluster = this.presentCluster();
    if (!cluster) return { restore: undefined, ...this.lastGreen };
    const [, flinkVersion, clusterTag] = /(\d\.\d+):(.*)/.exec(cluster.deployment!.image)!;
    // A destroy that failed has left the job on that cluster, whichever the last green program had.
    this.kept &&= { ...this.kept, clusterName: cluster.name };
    return { restore: undefined, ...this.lastGreen, clusterName: cluster.name, flinkVersion, clusterTag } as Program;
  }

  /** The last resort: the newest state that is left, by its path. */
  newestRestore(): Partial<Program> {
    const newest = this.oracle.history.findLast((one) => canRead("good", one) && this.universe.storage.has(one.path));
    return this.restoring(newest?.path ?? EMPTY);
  }
}
