// Keeps literal passwords out of the program. What counts as one is for the production pack's rule to say.
import { noPlainTextSecrets } from "../../policies/rules/noPlainTextSecrets";
import { MAIN_CONTAINER } from "../../sdk/spec/podTemplates";
import { listAt, mapLeaves, unlessEmpty, valueAt, withValueAt, type Path } from "../../sdk/spec/tree";
import { ROLES, type Spec } from "../../sdk/spec/types";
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

function flagged(args: unknown): Path[] {
  const context = { given: {}, omitted: [], unread: [] };
  return noPlainTextSecrets.check(args as Spec, context, { secretNames: [] }).map(({ path }) => path);
}

function secretPaths(args: Arguments, mode: PlaceholderMode): Path[] {
  // A placeholder that is read from configuration is as secret as the value that will take its place.
  const texts = mapLeaves(args, (leaf) => (mode === "config" ? textOf(leaf)?.replace(PLACEHOLDER, "x") : textOf(leaf)));
  const known = new Set(flagged(texts).map((path) => JSON.stringify(path)));
  const paths: Path[] = [];
  mapLeaves(texts, (text, path) => {
    // Where the rule does not look, a name says little: a field called "secret", or an annotation, points to one.
    const key = String(path.at(-1));
    const name = /passw/i.test(key) && (path[0] === "extraSpec" || path.includes("env")) ? key : "";
    const isSecret = known.has(JSON.stringify(path)) || flagged({ env: { [name]: text } }).length > 0;
    if (isSecret && path[0] !== "name") paths.push(path);
  });
  return paths;
}

const isVariable = (path: Path): boolean => path.at(-1) === "value" && path.at(-3) === "env" && path[0] !== "extraSpec";

function nameAt(args: Arguments, path: Path): string {
  if (isVariable(path)) return textOf(valueAt(args, [...path.slice(0, -1), "name"])) ?? "";
  const key = path.at(-1);
  if (typeof key !== "number") return key ?? "";
  const list = listAt(args, path.slice(0, -1));
  const flag = /^--?([\w.-]+)=/.exec(textOf(list[key]) ?? "") ?? /^--([\w.-]+)$/.exec(textOf(list[key - 1]) ?? "");
  return flag?.[1] ?? "argument";
}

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
  const secrets = secretPaths(given, mode).map((path) => {
    const [name, text] = [nameAt(given, path), textOf(valueAt(given, path)) ?? ""];
    const key = scope.secretKey(lonePlaceholder(text) ?? (camelCase(name) || "secret"), text);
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
