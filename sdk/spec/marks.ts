/** Stands for a value that is not known in preview. It is the text that Pulumi's engine uses for the same purpose. */
export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

export function holdsUnknown(value: unknown): boolean {
  return JSON.stringify(value)?.includes(UNKNOWN) ?? false;
}

/** What Pulumi, and so a policy, is given in place of a component's secret argument. */
export const MASK = "[secret]";

/** A secret argument. The value is a private field, so neither printing nor serializing shows it. */
export class SecretValue {
  readonly #value: unknown;

  constructor(value: unknown) {
    this.#value = value;
  }

  reveal(): unknown {
    return this.#value;
  }

  toJSON(): string {
    return MASK;
  }
}
