// Reads a FlinkCluster's spec and remembers what was read, so that no field can be dropped without a word.
import { isPlainObject, overlaps, valueAt, type Path } from "../../sdk/spec/tree";
import type { Report } from "./remarks";
import { sent, textOf } from "./scalars";

const pathOf = (dotted: string): Path => dotted.split(".");

/** A field of another type than the one asked for counts as not read. */
export class Fields {
  private readonly taken: Path[] = [];

  constructor(
    private readonly spec: Record<string, unknown>,
    private readonly report: Report,
  ) {}

  peek(dotted: string): unknown {
    return valueAt(this.spec, pathOf(dotted));
  }

  take(dotted: string): unknown {
    this.taken.push(pathOf(dotted));
    return this.peek(dotted);
  }

  text(dotted: string): string | undefined {
    return textOf(this.peek(dotted)) === undefined ? undefined : textOf(this.take(dotted));
  }

  list(dotted: string): unknown[] {
    return Array.isArray(this.peek(dotted)) ? (this.take(dotted) as unknown[]) : [];
  }

  map(dotted: string): Record<string, unknown> {
    return isPlainObject(this.peek(dotted)) ? (this.take(dotted) as Record<string, unknown>) : {};
  }

  /** Takes the field only if it has this value. */
  is(dotted: string, value: unknown): boolean {
    const isSame = sent(this.peek(dotted)) === value;
    if (isSame) this.take(dotted);
    return isSame;
  }

  remark(...[level, path, text]: Parameters<Report>): void {
    this.report(level, ["spec", ...path], text);
  }

  /** The outermost fields of which nothing was read. */
  leftOver(path: Path = []): Path[] {
    const value = valueAt(this.spec, path);
    const touching = this.taken.filter((taken) => overlaps(taken, path));
    if (touching.some((taken) => taken.length <= path.length)) return [];
    if (!isPlainObject(value)) return Array.isArray(value) && value.length === 0 ? [] : [path];
    const inner = Object.keys(value).flatMap((key) => this.leftOver([...path, key]));
    return touching.length === 0 && inner.length > 1 && path.length > 0 ? [path] : inner;
  }
}
