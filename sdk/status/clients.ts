// The lifecycle's only way to the cluster, the clock and the user. The model test replaces this, and nothing else.
import type { Connection } from "../clients/connection";
import type { FlinkApi } from "../clients/flink";
import type { KubernetesApi } from "../clients/kubernetes";
import type { StoreApi } from "../clients/store";
import type { TemporaryFilesApi } from "../clients/temporaryFiles";
import type { PodPort } from "../clients/tunnel";
import type { ClusterTarget } from "../spec/types";
import type { Question } from "./flinkProbe";
import type { Observation } from "./observation";
import type { Secrets } from "./quote";

export interface Reporter {
  /** Replaces the last such line. */
  progress(message: string): void;
  info(message: string): void;
  warn(message: string): void;
}

export interface Clients {
  kubernetes: KubernetesApi;
  /** The cluster that other settings lead to. */
  kubernetesAt(connection: Connection): KubernetesApi;
  flink(jobManager: PodPort): FlinkApi;
  store(server: PodPort): StoreApi;
  files: TemporaryFilesApi;

  /**
   * The present state. Called in a loop, it paces that loop, but pauses no longer than until `dueAt`.
   * With `question: false`, Flink is not asked.
   */
  observe(target: ClusterTarget, question: Question | false, dueAt?: number): Promise<Observation>;
  /** The secrets that an error of Flink's REST API may quote. Absent for any other error. */
  secretsBehind(error: unknown): Promise<Secrets | undefined>;

  /** A value that all operations of this run of `pulumi` share, for this cluster. The first to ask creates it. */
  shared<T>(name: string, create: () => T): T;
  report: Reporter;
  now(): number;
  /** 32 random hexadecimal digits. */
  newId(): string;
}
