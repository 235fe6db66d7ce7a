// Edits the source in memory, to show that the compiler refuses each kind of drift and names the field.
import * as fs from "node:fs";
import * as path from "node:path";
import ts from "typescript";
import { checkout, compile } from "../support/compiler";

const AGREEMENT = "components/args/schemaAgreement.ts";
const EFFECTS = "sdk/spec/fieldEffects.ts";
const SCHEMA = "sdk/spec/schema.ts";

type Edit = [file: string, from: string, to: string];

function errorsAfter(edits: Edit[]): string {
  const texts = new Map<string, string>();
  for (const [name, from, to] of edits) {
    const file = path.join(checkout, name);
    const text = texts.get(file) ?? fs.readFileSync(file, "utf8");
    if (!text.includes(from)) throw new Error(`${name} no longer has ${from}`);
    texts.set(file, text.replace(from, to));
  }
  const files = [AGREEMENT, EFFECTS].map((name) => path.join(checkout, name));
  const program = compile(files, texts);
  return files
    .flatMap((file) => program.getSemanticDiagnostics(program.getSourceFile(file)))
    .map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n"))
    .join("\n");
}

const inTypes = (name: string, from: string, to: string): Edit => [`components/args/${name}.ts`, from, to];

// A compilation takes seconds, so each test makes several edits: as many as fit in a message that is not cut.
const TIMEOUT = 120_000;

test(
  "a field that only one side has is refused",
  () => {
    const errors = errorsAfter([
      inTypes("kinds", "dryRun?:", "explain?: Input<boolean>; dryRun?:"),
      [SCHEMA, "adopt:", "paused: z.boolean().optional(), adopt:"],
    ]);
    expect(errors).toContain("job.sql.explain is missing from the schema");
    expect(errors).toContain("paused is missing from the type");
    expect(errors).toMatch(/Property 'paused' is missing .* 'Effects</);
  },
  TIMEOUT,
);

test(
  "a field that is optional on one side is refused, and so is a field of job without an effect",
  () => {
    const errors = errorsAfter([
      inTypes("common", "key: Input", "key?: Input"),
      inTypes("job", "entryClass?:", "owner?: Input<string>; entryClass?:"),
      [SCHEMA, "entryClass:", "owner: text.optional(), entryClass:"],
    ]);
    expect(errors).toContain("env.*.secretKeyRef.key is optional in only one");
    expect(errors).toContain("Property 'owner' is missing");
  },
  TIMEOUT,
);

test(
  "another type or set of literals is refused",
  () => {
    const errors = errorsAfter([
      inTypes("cluster", "hosts?: Input<Input<string>", "hosts?: Input<Input<number>"),
      inTypes("job", '"canonical" | "native"', '"canonical"'),
      [SCHEMA, "size: text", "size: z.array(text)"],
    ]);
    expect(errors).toContain("ingress.tls[].hosts[] has another type");
    expect(errors).toContain("savepoints.format has another type");
    expect(errors).toContain("size has another type");
  },
  TIMEOUT,
);
