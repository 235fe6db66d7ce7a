// ${NAME} and $NAME. One may be meant for envsubst or for the running job, so it stays text unless the user says.
import { DECIDES_CHILDREN } from "../../sdk/spec/parse";
import type { Path } from "../../sdk/spec/tree";
import type { Arguments } from "./arguments";
import { Interpolation, type Call, type Reference } from "./code";
import type { Report } from "./remarks";
import type { Scope } from "./scope";
import { mapShaped, takes, type Shape } from "./shapes";

export type PlaceholderMode = "text" | "config";

/** Without braces only in capitals, which leaves Java's inner classes and Flink's "$internal" alone. */
export const PLACEHOLDER = /\$\{([A-Za-z_]\w*)(?::-([^{}\n]{0,200}))?\}|(?<!\$)\$([A-Z][A-Z\d_]+)\b/g;

/** A shell or the logger fills these in. */
function isFilledInPod(path: Path): boolean {
  const isCommand = path.includes("podTemplate") && (path.includes("command") || path.includes("args"));
  return isCommand || path[0] === "logConfiguration";
}

/** The name of the placeholder that is all of the text. */
export function lonePlaceholder(text: string): string | undefined {
  const [match] = text.matchAll(PLACEHOLDER);
  return match?.[0] === text ? (match[1] ?? match[3]) : undefined;
}

function typedRead(key: string, shape: Shape, path: Path, scope: Scope): Call | undefined {
  if (takes(shape, "string") && !shape.choices) return undefined;
  if (takes(shape, "number")) return scope.read("requireNumber", key);
  if (takes(shape, "boolean")) return scope.read("requireBoolean", key);
  if (!shape.choices) return undefined;
  const call = scope.read("require", key, shape.choices);
  // Configuration is never unknown in a preview, as these must not be.
  if (DECIDES_CHILDREN.includes(path.join())) call.standIn = undefined;
  return call;
}

export function withPlaceholders(
  args: Arguments,
  shape: Shape,
  { mode, scope }: { mode: PlaceholderMode; scope: Scope },
  report: Report,
): Arguments {
  const reported = new Set<string>();
  const reportOnce: Report = (level, path, text) => {
    if (!reported.has(text)) report(level, path, text);
    reported.add(text);
  };
  const reportRead = (path: Path, key: string): void =>
    reportOnce("note", path, `${key} is read from the stack's configuration: pulumi config set ${key} VALUE`);

  return mapShaped(args, shape, (text, own, path) => {
    if (typeof text !== "string" || isFilledInPod(path)) return text;
    const lone = lonePlaceholder(text);
    const typed = lone && typedRead(lone, own, path, scope);
    if (typed) {
      reportRead(path, lone);
      return typed;
    }
    const parts: (string | Reference)[] = [];
    let end = 0;
    for (const { 0: whole, 1: braced, 2: fallback, 3: bare = "", index } of text.matchAll(PLACEHOLDER)) {
      const key = braced ?? bare;
      if (mode === "text") {
        const fix = "If it is filled in before kubectl apply, import with --placeholders config.";
        reportOnce("warning", path, `The placeholder ${key} stays text. ${fix}`);
        continue;
      }
      reportRead(path, key);
      parts.push(text.slice(end, index), scope.placeholder(key, fallback));
      end = index + whole.length;
    }
    if (parts.length === 0) return text;
    return lone ? parts[1] : new Interpolation([...parts, text.slice(end)]);
  }) as Arguments;
}
