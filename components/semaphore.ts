/** Hands out its places in order of arrival. */
export class Semaphore {
  private readonly waiting: (() => void)[] = [];

  constructor(private free: number) {}

  async acquire(): Promise<void> {
    if (this.free-- <= 0) await new Promise<void>((resolve) => this.waiting.push(resolve));
  }

  release(): void {
    this.free++;
    this.waiting.shift()?.();
  }
}
