// docs/errors.md has the first line of each error in the source, and no other.
import { errorLinesIn, patternOf, sourceFiles, withPlaceholders, wordsOf, type ErrorLine } from "./errorLines";
import { read } from "./pages";

const PAGE = "docs/errors.md";

/** The starts of errors that are caught, and shown only inside another message. */
const NEVER_FIRST = [
  "no answer in ",
  "This was only a trial",
  "It answers HTTP ",
  "It is larger than ",
  "its pod has been replaced",
  "it ends within a line",
  "its node sent no log",
];

/** Entries that the parser cannot find, by words of theirs, with the file that has those words. */
const PUT_TOGETHER_ELSEWHERE: Record<string, string> = {
  "cannot be fetched.": "sdk/render/jobFiles.ts",
  "pulumi-flink is not installed in ": "sdk/pulumi/providerText.ts",
  "Its arguments were not shown to this pack, so no rule has run.": "policies/policy.ts",
  "There is no such file.": "cli/import/input.ts",
  "It is a directory. Name the files in it": "cli/import/input.ts",
  "It is larger than ": "cli/import/input.ts",
  "It has zero bytes, so it is binary": "sdk/clients/text.ts",
  " is not UTF-8 text.": "sdk/clients/text.ts",
  "The log of ": "sdk/logs/containerLog.ts",
  " may be missing, because ": "sdk/logs/containerLog.ts",
  " went before its log was read to the end": "sdk/logs/containerLog.ts",
};

/** Words of the entries whose text is Kubernetes', Node's or a rule's. */
const WORDED_BY_OTHERS = [
  " is forbidden: User ",
  "Unknown option ",
  "argument missing",
  "Unexpected argument ",
  "PROBLEM FIX",
];

/** An entry is a line of a list item that holds nothing but code. */
function entriesOf(page: string): string[] {
  return [...page.matchAll(/^(?:- | {2})`([^`]+)`\\?$/gm)].map(([, entry]) => entry);
}

/** What to do about each disagreement. */
function disagreements(files: Record<string, string>, page: string): string[] {
  const errors = errorLinesIn(files)
    .filter(({ line }) => !NEVER_FIRST.some((start) => withPlaceholders(line).startsWith(start)))
    .map((error) => ({ ...error, pattern: patternOf(error.line) }));
  const ownWords = ({ line }: ErrorLine): number => wordsOf(line).length;

  // An entry counts only for the closest error, or "The new version cannot start." would do for "POD cannot start." too.
  const documented = new Set<ErrorLine>();
  const stale = entriesOf(page).filter((entry) => {
    const matching = errors.filter(({ pattern }) => pattern.test(entry));
    const most = Math.max(...matching.map(ownWords));
    for (const error of matching) if (ownWords(error) === most) documented.add(error);
    const isElsewhere = Object.entries(PUT_TOGETHER_ELSEWHERE).some(
      ([words, file]) => entry.includes(words) && files[file]?.includes(words),
    );
    return matching.length === 0 && !isElsewhere && !WORDED_BY_OTHERS.some((words) => entry.includes(words));
  });

  const missing = errors.filter((error) => !documented.has(error));
  const places = new Map(missing.map(({ line, at }) => [withPlaceholders(line), at]));
  return [
    ...[...places].map(
      ([line, at]) =>
        `Add the error at ${at} to ${PAGE}. You may rename its placeholders.\n\n` +
        `- \`${line}\`\\\n  What it means, and what to do. See [Page](page.md).`,
    ),
    ...stale.map((entry) => `Correct or remove this line of ${PAGE}, which no error has:\n\n${entry}`),
  ];
}

test("the page and the source have the same errors", () => {
  const report = disagreements(sourceFiles(), read(PAGE)).join("\n\n");
  // A diff would put marks and escapes into the lines that are to be copied.
  if (report) throw new Error(report);
});

test.each([
  ['fail({ summary: `No job "${jobName}".`, next: "Add it." });', ['No job "JOB_NAME".']],
  ['const summary = isNew ? "It is new." : "It is old."; fail({ summary });', ["It is new.", "It is old."]],
  ['function refuse(text) { return { summary: text }; } refuse("Not this one.");', ["Not this one."]],
  ['const FIX = "Give one."; throw new UsageError(`No file. ${FIX}\\nSecond line.`);', ["No file. Give one."]],
  ['process.stderr.write("error: It went wrong.\\n");', ["It went wrong."]],
  ['throw new TypeError("This is a bug.");', []],
  ["fail({ summary: error.message });", []],
  ['const commands = { ui: { summary: "Open the UI", load } };', []],
])("the errors in %s", (code, lines) => {
  expect(errorLinesIn({ "a.ts": code }).map(({ line }) => withPlaceholders(line))).toEqual(lines);
});

test("a missing entry is given ready to copy, and a stale one is named", () => {
  const files = { "a.ts": 'new Error("The job cannot start.");\nnew Error(`${pod} cannot start.`);' };
  expect(disagreements(files, "- `The job cannot start.`\\\n  `The job is gone.`\\\n  Start it.\n")).toEqual([
    expect.stringMatching(/^Add the error at a\.ts:2 [^]*\n- `POD cannot start\.`\\\n/),
    expect.stringMatching(/^Correct or remove [^]*\nThe job is gone\.$/),
  ]);
});
