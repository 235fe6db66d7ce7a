// Keeps literal passwords out of the program.
import { isReference, plainSecretsOf, type PlainSecret } from "../../sdk/spec/credentials";
import type { Edit } from "../../sdk/spec/findings";
import { MAIN_CONTAINER } from "../../sdk/spec/podTemplates";
import { listAt, mapLeaves, unlessEmpty, valueAt, withEdits, withValueAt, type Path } from "../../sdk/spec/tree";
import { ROLES } from "../../sdk/spec/types";
import type { Arguments } from "./arguments";
import { SecretName } from "./code";
import { lonePlaceholder, PLACEHOLDER, type PlaceholderMode } from "./placeholders";
import type { Report } from "./remarks";
import { textOf } from "./scalars";
import { camelCase, type Scope } from "./scope";

/** A Kubernetes Secret of the program's own, for variables that a component's `env` does not reach. */
export interface PodSecret {
  variable: string;
  stringData: Record<string, unknown>;
}

function secretsOf(args: Arguments, mode: PlaceholderMode): PlainSecret[] {
  // A placeholder that is read from configuration is as secret as the value that will take its place.
  const texts = mapLeaves(args, (leaf) =>
    mode === "config" ? textOf(leaf)?.replace(PLACEHOLDER, "x0") : textOf(leaf),
  );
  return plainSecretsOf(texts).filter(({ path }) => path[0] !== "name");
}

/** A password may start with "$", and must not then become the name of a key. */
function keyFor(name: string, text: string): string {
  const isPlaceholder = isReference(text) || text.startsWith("${");
  return (isPlaceholder && lonePlaceholder(text)) || camelCase(name) || "secret";
}

const isVariable = (path: Path): boolean => path.at(-1) === "value" && path.at(-3) === "env" && path[0] !== "extraSpec";

/** A role's containers are merged over the common ones by position, so with any of those, no variable may move. */
function fitsEnv(args: Arguments, path: Path): boolean {
  const isCommon = path.slice(0, 3).join() === "podTemplate,spec,containers";
  const isMerged = ROLES.some((role) => valueAt(args, [role, "podTemplate", "spec", "containers"]));
  return isCommon && !isMerged && valueAt(args, [...path.slice(0, 4), "name"]) === MAIN_CONTAINER;
}

export function withSecrets(
  given: Arguments,
  { mode, scope }: { mode: PlaceholderMode; scope: Scope },
  report: Report,
): { args: Arguments; podSecret?: PodSecret } {
  const secrets = secretsOf(given, mode).map(({ path, name }) => {
    const text = textOf(valueAt(given, path)) ?? "";
    const key = scope.secretKey(keyFor(name || path.findLast((one) => typeof one === "string") || "", text), text);
    const command = `pulumi config set --secret ${key}`;
    report(
      "note",
      path,
      `It looks like a secret, so the program reads it from configuration. Give its whole value to: ${command}`,
    );
    return { path, name, key, secret: scope.read("requireSecret", key) };
  });

  const edits: Edit[] = [];
  const env: [string, unknown][] = [];
  const stringData: [string, unknown][] = [];
  let secretVariable: string | undefined;
  let list: Path | undefined;
  for (const { path, name, key, secret } of secrets) {
    const variable = path.slice(0, -1);
    if (!isVariable(path)) edits.push({ path, value: secret });
    else if (fitsEnv(given, path)) {
      list = variable.slice(0, -1);
      edits.push({ path: variable });
      env.push([name, secret]);
    } else {
      secretVariable ??= scope.variable(camelCase(`${String(given.name)} env secret`));
      stringData.push([key, secret]);
      const secretKeyRef = { name: new SecretName(secretVariable), key };
      edits.push({ path: variable, value: { name, valueFrom: { secretKeyRef } } });
    }
  }
  let args = withEdits(given, edits);
  if (list) {
    args = withValueAt(args, list, unlessEmpty(listAt(args, list)));
    args = { ...args, env: { ...Object.fromEntries(env), ...(args.env as Arguments | undefined) } };
  }
  return {
    args,
    podSecret: secretVariable ? { variable: secretVariable, stringData: Object.fromEntries(stringData) } : undefined,
  };
}
