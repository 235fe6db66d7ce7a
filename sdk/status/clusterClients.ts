// The clients of one operation on a real cluster.
import { randomBytes } from "node:crypto";
import type { Connection } from "../clients/connection";
import { Flink } from "../clients/flink";
import { kubernetesFor, type Kubernetes } from "../clients/kubernetes";
import { StoreClient } from "../clients/store";
import { TemporaryFiles } from "../clients/temporaryFiles";
import type { PodPort } from "../clients/tunnel";
import type { ClusterTarget } from "../spec/types";
import type { Clients, Reporter } from "./clients";
import type { Question } from "./flinkProbe";
import type { Observation } from "./observation";
import { Observers } from "./observer";
import type { Secrets } from "./quote";
import { secretsBehind } from "./secretProbe";
import { sharedBy } from "./shared";

export class ClusterClients implements Clients {
  readonly files: TemporaryFiles;
  private readonly observers: Observers;

  constructor(
    readonly kubernetes: Kubernetes,
    readonly report: Reporter,
  ) {
    this.files = new TemporaryFiles(kubernetes);
    this.observers = new Observers(kubernetes);
  }

  kubernetesAt(connection: Connection): Kubernetes {
    return kubernetesFor(connection);
  }

  flink(jobManager: PodPort): Flink {
    return new Flink(this.kubernetes, jobManager);
  }

  store(server: PodPort): StoreClient {
    return new StoreClient(this.kubernetes, server);
  }

  observe(target: ClusterTarget, question: Question | false, dueAt?: number): Promise<Observation> {
    return this.observers.observe(target, question, dueAt);
  }

  secretsBehind(error: unknown): Promise<Secrets | undefined> {
    return secretsBehind(this.kubernetes, error);
  }

  shared<T>(name: string, create: () => T): T {
    return sharedBy(this.kubernetes, name, create);
  }

  now(): number {
    return Date.now();
  }

  newId(): string {
    return randomBytes(16).toString("hex");
  }

  async close(): Promise<void> {
    this.observers.close();
    await this.files.close();
  }
}
