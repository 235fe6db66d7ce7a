// The values of a program that are not data. Text from a manifest never becomes one's source, only its operand.
import { UNKNOWN } from "../../sdk/spec/marks";

export abstract class Code {
  /** What the rules see in its place. */
  standIn: unknown = UNKNOWN;
}

/** Source that the command has made itself: a variable, a property of one, or a fixed callback. */
export class Reference extends Code {
  constructor(readonly name: string) {
    super();
  }
}

/** A variable that holds a placeholder's value from Pulumi's configuration. */
export class Placeholder extends Reference {
  constructor(
    name: string,
    readonly key: string,
    readonly fallback?: string,
  ) {
    super(name);
  }
}

/** The name that Pulumi gives the Secret in this variable. */
export class SecretName extends Reference {
  constructor(readonly variable: string) {
    super(`${variable}.metadata.name`);
  }
}

export class Call extends Code {
  constructor(
    readonly callee: string,
    readonly args: unknown[],
  ) {
    super();
  }
}

export type ConfigMethod = "require" | "requireNumber" | "requireBoolean" | "requireSecret";

export class ConfigRead extends Call {
  constructor(
    readonly method: ConfigMethod,
    readonly key: string,
    typeArgument = "",
  ) {
    super(`config.${method}${typeArgument}`, [key]);
  }
}

export class Interpolation extends Code {
  constructor(readonly parts: (string | Reference)[]) {
    super();
  }
}

/** A value that the types refuse. The cast lets the program compile, so that a preview can name the fault. */
export class Cast extends Code {
  constructor(readonly value: unknown) {
    super();
  }
}
