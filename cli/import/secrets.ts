// Keeps literal passwords out of the program.
import { isReference, plainSecretsOf, type PlainSecret } from "../../sdk/spec/credentials";
import { MAIN_CONTAINER } from "../../sdk/spec/podTemplates";
import { listAt, mapLeaves, unlessEmpty, valueAt, withValueAt, type Path } from "../../sdk/spec/tree";
import { ROLES } from "../../sdk/spec/types";
import type { Arguments } from "./arguments";
import { Reference } from "./code";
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
  let podSecret: PodSecret | undefined;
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

  let args = given;
  // From the end, so that taking a variable out of a list moves none that is still to come.
  for (const { path, name, key, secret } of secrets.toReversed()) {
    const variable = path.slice(0, -1);
    if (!isVariable(path)) args = withValueAt(args, path, secret);
    else if (fitsEnv(given, path)) {
      const list = variable.slice(0, -1);
      args = withValueAt(args, variable, undefined);
      args = withValueAt(args, list, unlessEmpty(listAt(args, list)));
      args = { ...args, env: { [name]: secret, ...(args.env as Arguments | undefined) } };
    } else {
      podSecret ??= { variable: scope.variable(camelCase(`${String(given.name)} env secret`)), stringData: {} };
      podSecret.stringData = { [key]: secret, ...podSecret.stringData };
      const secretKeyRef = { name: new Reference(`${podSecret.variable}.metadata.name`), key };
      args = withValueAt(args, variable, { name, valueFrom: { secretKeyRef } });
    }
  }
  return { args, podSecret };
}
