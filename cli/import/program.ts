// From Flink resources to the text of a Pulumi program, and the remarks that go with it.
import type { ParseResult } from "../../sdk/spec/parse";
import type { Arguments } from "./arguments";
import { withCasts } from "./casts";
import { Cast, Reference } from "./code";
import { componentOf, type Component, type Options } from "./component";
import type { Declaration } from "./declaration";
import { reportFaults } from "./faults";
import { writePulumiYaml } from "./pulumiYaml";
import { writePython } from "./python";
import { byLine, type Remark } from "./remarks";
import type { Resource } from "./resources";
import { camelCase, Names, Scope } from "./scope";
import type { Shapes } from "./shapes";
import { writeTypeScript } from "./typescript";

/** What it is, what it runs, and then the detail. Other arguments come last. */
const ORDER = ["name", "namespace", "cluster", "deploymentName", "managedBy", "adopt", "mode", "labels", "annotations"]
  .concat("image", "imagePullPolicy", "flinkVersion", "serviceAccount", "job", "jobManager", "taskManager")
  .concat("flinkConfiguration", "env", "podTemplate", "ingress", "logConfiguration", "restartNonce");

const WRITERS = { typescript: writeTypeScript, python: writePython, yaml: writePulumiYaml };
export type Language = keyof typeof WRITERS;
export const LANGUAGES = Object.keys(WRITERS) as Language[];

/** A session cluster that has jobs in the program. */
interface Host {
  variable: string;
  checked: ParseResult;
}

function inOrder(args: Arguments): Arguments {
  const keys = [...new Set([...ORDER, ...Object.keys(args)])].filter((key) => args[key] !== undefined);
  return Object.fromEntries(keys.map((key) => [key, args[key]]));
}

function groupedBy(components: Component[], keyOf: (one: Component) => unknown[]): (key: unknown[]) => Component[] {
  const groups = new Map<string, Component[]>();
  for (const one of components) {
    const key = JSON.stringify(keyOf(one));
    if (!groups.get(key)?.push(one)) groups.set(key, [one]);
  }
  return (key) => groups.get(JSON.stringify(key)) ?? [];
}

/** The name in Pulumi is the one in Kubernetes, unless two namespaces have it. */
function pulumiNames(components: Component[]): Map<Component, string> {
  const names = new Names();
  const namesakes = groupedBy(components, ({ kind, name }) => [kind, name]);
  const isShared = ({ kind, name }: Component): boolean => namesakes([kind, name]).length > 1;
  for (const one of components) if (!isShared(one)) names.claim(one.name);
  const qualified = ({ namespace, name }: Component): string => names.claim(namespace ? `${namespace}-${name}` : name);
  return new Map(components.map((one) => [one, isShared(one) ? qualified(one) : one.name]));
}

function declarationsOf(
  component: Component,
  { pulumiName, variable, host }: { pulumiName: string; variable?: string; host?: Host },
  shapes: Shapes,
): Declaration[] {
  const { kind, args, podSecret, hasVendorsAccount, report } = component;
  const own = inOrder({
    ...args,
    ...(args.name === pulumiName && { name: undefined }),
    ...(host && { namespace: undefined, deploymentName: undefined, cluster: undefined }),
  });
  const linked = (fields: unknown): Arguments =>
    inOrder({ ...(fields as Arguments), ...(host && { cluster: new Reference(host.variable) }) });
  const cast = withCasts(own, shapes[kind], report);
  const typed = cast instanceof Cast ? new Cast(linked(cast.value)) : linked(cast);
  const declaration = { kind, pulumiName, variable, args: linked(own), typed, hasVendorsAccount, report };
  if (!podSecret) return [declaration];

  const metadata = args.namespace === undefined ? {} : { metadata: { namespace: args.namespace } };
  const secret = { ...metadata, stringData: podSecret.stringData };
  const ofSecret = { pulumiName: `${pulumiName}-env`, variable: podSecret.variable, args: secret, typed: secret };
  return [{ kind: "secret", ...ofSecret, report }, declaration];
}

export function writeProgram(
  resources: Resource[],
  options: Options,
  language: Language = "typescript",
): { program: string; remarks: Remark[] } {
  const scope = new Scope();
  const given = resources.map((resource) => componentOf(resource, options, scope));
  const jobs = given.filter(({ kind }) => kind === "sessionJob");
  const components = [...given.filter(({ kind }) => kind !== "sessionJob"), ...jobs];
  const names = pulumiNames(components);

  const jobsOn = groupedBy(jobs, ({ namespace, deploymentName }) => [namespace, deploymentName]);
  const hosts = new Map<Component, Host>();
  const declarations = components.flatMap((component) => {
    const host = hosts.get(component);
    const checked = reportFaults(component, host?.checked);
    const guests = component.kind === "sessionCluster" ? jobsOn([component.namespace, component.name]) : [];
    const stem = component.name.replace(/-?cluster$/, "");
    const variable = guests.length > 0 ? scope.variable(camelCase(`${stem} cluster`)) : undefined;
    if (variable) for (const job of guests) hosts.set(job, { variable, checked });
    const pulumiName = names.get(component) ?? component.name;
    return declarationsOf(component, { pulumiName, variable, host }, options.shapes);
  });
  return {
    program: WRITERS[language](declarations, scope, options.shapes),
    remarks: given.flatMap(({ remarks }) => remarks.toSorted(byLine)),
  };
}
