// A plan as GitHub's Markdown. Names, paths and messages are users' text, so they go in code spans, where no markup,
// link or @mention takes effect.
import type { Change, Plan } from "./planChanges";
import { printable } from "./terminal";

const ACTIONS: Record<Change["action"], string> = {
  start: "starts",
  "create-suspended": "is created suspended",
  adopt: "is adopted, without a restart",
  restart: "restarts",
  "restart-cluster": "restarts, with its jobs",
  rescale: "rescales in place",
  move: "moves",
  suspend: "is suspended",
  "stay-suspended": "stays suspended",
  "turn-stateless": "turns stateless",
  "allow-non-restored": "may drop the state of operators that are gone",
  resume: "resumes",
  stop: "stops",
  abandon: "runs on, unmanaged",
};

/** With these, the whole stays below GitHub's limit of 65,536 characters for a comment. */
const ROOM = { table: 40_000, messages: 10_000, text: 500 };

function code(text: string): string {
  const characters = [...printable(text)];
  const shown = characters.slice(0, ROOM.text).join("") + (characters.length > ROOM.text ? "…" : "");
  const longestRun = Math.max(0, ...(shown.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  const padding = /^[` ]|[` ]$|^$/.test(shown) ? " " : "";
  return `${fence}${padding}${shown}${padding}${fence}`;
}

/** Plain words stay plain, and paths and the names of fields become code. */
function prose(text = ""): string {
  const [, fields, verb] = /^(?!its )(.*) (changed|may change)$/s.exec(text) ?? [];
  if (fields) return `${code(fields)} ${verb}`;
  const [, words = "", rest] = /^((?:[A-Za-z',()]+(?: |$))*)(.*)$/s.exec(text) ?? [];
  return rest ? words + code(rest) : words;
}

/** Renderers disagree on whether a backslash can escape the one that escapes a pipe. */
const cell = (text: string): string => text.replaceAll("\\|", "\\\\u007c").replaceAll("|", "\\|");
const row = (cells: string[]): string => `| ${cells.map(cell).join(" | ")} |`;

function changeRow({ name, kind, action, state, because, dropsState }: Change): string {
  const what = dropsState ? `**${ACTIONS[action]} and DROPS ITS STATE**` : ACTIONS[action];
  return row([code(name), prose(kind), what, prose(state), prose(because)]);
}

function within(room: number, lines: string[]): string {
  let used = 0;
  const shown = lines.filter((line) => (used += line.length + 1) <= room);
  const more = shown.length < lines.length ? [`\n… and ${lines.length - shown.length} more.`] : [];
  return [...shown, ...more].join("\n");
}

function list(heading: string, messages: string[]): string[] {
  const items = messages.flatMap((message) =>
    message
      .split(/\r?\n/)
      .flatMap((line, index) =>
        line.trim() ? `${index > 0 ? "  " : ""}- ${code(line.trim().replace(/^- /, ""))}` : [],
      ),
  );
  return items.length > 0 ? [heading, within(ROOM.messages, items)] : [];
}

export function formatPlan({ changes, warnings, errors }: Plan): string {
  const drops = changes.filter(({ dropsState }) => dropsState).length;
  const alerts = [
    drops > 0 && `${drops === 1 ? "One job loses its" : `${drops} jobs lose their`} state.`,
    errors.length > 0 && "The preview failed, so this may be incomplete.",
  ].flatMap((alert) => (alert ? `> [!CAUTION]\n> **${alert}**` : []));
  const header = [row(["Name", "Kind", "What happens", "State", "Because"]), row(Array<string>(5).fill("---"))];
  const nothing = errors.length > 0 ? [] : ["No job starts, restarts or stops."];
  const blocks = [
    "### Flink jobs",
    ...alerts,
    ...(changes.length > 0 ? [within(ROOM.table, [...header, ...changes.map(changeRow)])] : nothing),
    ...list("Errors:", errors),
    ...list("Warnings:", warnings),
  ];
  return `${blocks.join("\n\n")}\n`;
}
