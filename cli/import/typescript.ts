// Writes a program in TypeScript.
import { CLASS_NAMES } from "../../sdk/spec/types";
import type { Arguments } from "./arguments";
import { Call, Cast, ConfigRead, Reference, type Placeholder } from "./code";
import type { Declaration, Writer } from "./declaration";
import { construction, declaration, INDENT, WIDTH } from "./layout";
import { quoted } from "./literals";
import type { Scope } from "./scope";

const WITHOUT_ACCOUNT = {
  transform: { customResource: new Reference("({ spec }) => void delete spec.serviceAccount") },
};

function withFallback(variable: string, key: string, fallback: string): string {
  const [target, get, text] = [`const ${variable} =`, `config.get(${quoted(key)}) ??`, `${quoted(fallback)};`];
  const layouts = [`${target} ${get} ${text}`, `${target}\n${INDENT}${get} ${text}`];
  const fitting = layouts.find((layout) => layout.split("\n").every((line) => line.length <= WIDTH));
  return fitting ?? [target, get, text].join(`\n${INDENT}`);
}

function placeholderStatement({ name, key, fallback }: Placeholder): string {
  return fallback === undefined ? declaration(name, new ConfigRead("require", key)) : withFallback(name, key, fallback);
}

function statementOf({ kind, pulumiName, variable, typed, hasVendorsAccount }: Declaration): string {
  const whole = (fields: unknown): Arguments => ({
    ...(fields as Arguments),
    ...(hasVendorsAccount && WITHOUT_ACCOUNT),
  });
  const args = typed instanceof Cast ? new Cast(whole(typed.value)) : whole(typed);
  const Class = kind === "secret" ? "k8s.core.v1.Secret" : CLASS_NAMES[kind];
  return construction(new Call(`new ${Class}`, [pulumiName, args]), variable);
}

function preamble(declarations: Declaration[], scope: Scope): string[] {
  const classes = [...new Set(declarations.flatMap(({ kind }) => (kind === "secret" ? [] : CLASS_NAMES[kind])))].sort();
  const imports = [
    ...(declarations.some(({ kind }) => kind === "secret") ? ['import * as k8s from "@pulumi/kubernetes";'] : []),
    ...(scope.usesConfig ? ['import * as pulumi from "@pulumi/pulumi";'] : []),
    `import { ${classes.join(", ")} } from "pulumi-flink";`,
  ];
  const configuration = [
    "const config = new pulumi.Config();",
    ...[...scope.placeholders.values()].map(placeholderStatement),
  ];
  return [imports, ...(scope.usesConfig ? [configuration] : [])].map((lines) => lines.join("\n"));
}

export const writeTypeScript: Writer = (declarations, scope) =>
  `${[...preamble(declarations, scope), ...declarations.map(statementOf)].join("\n\n")}\n`;
