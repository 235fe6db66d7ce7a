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

export class Call extends Code {
  constructor(
    readonly callee: string,
    readonly args: unknown[],
  ) {
    super();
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
