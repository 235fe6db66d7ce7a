// What the command says on standard error, beside the program.
import { formatPath, type Path } from "../../sdk/spec/tree";

export interface Remark {
  /** A warning needs a decision before `pulumi up`. A note says what was done. */
  level: "warning" | "note" | "skipped";
  /** A file and line, or a live resource. */
  where: string;
  text: string;
}

/** Takes a remark on one field of the resource at hand. */
export type Report = (level: Remark["level"], path: Path, text: string) => void;

export function about(path: Path, text: string): string {
  return path.length > 0 ? `${formatPath(path)}: ${text}` : text;
}

export function formatRemark({ level, where, text }: Remark): string {
  return `${level}: ${where}: ${text}`;
}

const NUMERIC = new Intl.Collator("en", { numeric: true });

export function byLine(a: Remark, b: Remark): number {
  return NUMERIC.compare(a.where, b.where);
}
