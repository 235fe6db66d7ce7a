// Holds back the registration of rollouts. Unlike `dependsOn`, that leaves no dependency between jobs in the state.
import type * as pulumi from "@pulumi/pulumi";
import { engineParallelism } from "../sdk/pulumi/parallelism";
import { hasSucceeded } from "../sdk/pulumi/registration";
import { keyOfRunningProgram } from "../sdk/pulumi/runningProgram";
import { Semaphore } from "./semaphore";

export class RolloutQueue {
  private readonly places: Semaphore;
  /** The waits that have failed. With --continue-on-error, Pulumi skips what depends on one. */
  readonly failed: pulumi.Resource[] = [];

  constructor(size: number) {
    this.places = new Semaphore(size);
  }

  enter(): Promise<void> {
    return this.places.acquire();
  }

  /** Gives the place to the next rollout once Pulumi is done with this resource. */
  async leaveAfter(wait: pulumi.CustomResource): Promise<void> {
    const hasPassed = await hasSucceeded(wait);
    if (!hasPassed) this.failed.push(wait);
    this.places.release();
  }
}

const engineQueues = new WeakMap<object, RolloutQueue>();

/**
 * The engine runs `--parallel` steps at once, in order of arrival. With more rollouts than that under way, the steps
 * that start a stopped job would queue behind the stops and waits of all the others.
 */
export function engineQueue(): RolloutQueue {
  const queue = engineQueues.get(keyOfRunningProgram()) ?? new RolloutQueue(engineParallelism());
  engineQueues.set(keyOfRunningProgram(), queue);
  return queue;
}
