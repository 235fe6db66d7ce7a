// From Flink resources to the text of a Pulumi program, and the remarks that go with it.
import type { ParseResult } from "../../sdk/spec/parse";
import { CLASS_NAMES } from "../../sdk/spec/types";
import type { Arguments } from "./arguments";
import { withCasts } from "./casts";
import { Call, Cast, Reference } from "./code";
import { componentOf, type Component, type Options } from "./component";
import { reportFaults } from "./faults";
import { construction } from "./layout";
import { byLine, type Remark } from "./remarks";
import type { Resource } from "./resources";
import { camelCase, Names, Scope } from "./scope";
import type { Shapes } from "./shapes";

/** What it is, what it runs, and then the detail. Other arguments come last. */
const ORDER = ["name", "namespace", "cluster", "deploymentName", "managedBy", "adopt", "mode", "labels", "annotations"]
  .concat("image", "imagePullPolicy", "flinkVersion", "serviceAccount", "job", "jobManager", "taskManager")
  .concat("flinkConfiguration", "env", "podTemplate", "ingress", "logConfiguration", "restartNonce");

const WITHOUT_ACCOUNT = { customResource: new Reference("({ spec }) => void delete spec.serviceAccount") };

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

function statementsOf(
  component: Component,
  { pulumiName, variable, host }: { pulumiName: string; variable?: string; host?: Host },
  shapes: Shapes,
): string[] {
  const { kind, args, podSecret, report } = component;
  const own = {
    ...args,
    ...(args.name === pulumiName && { name: undefined }),
    ...(host && { namespace: undefined, deploymentName: undefined, cluster: undefined }),
  };
  const typed = withCasts(inOrder(own), shapes[kind], report);
  const linked = (fields: unknown): Arguments =>
    inOrder({
      ...(fields as Arguments),
      ...(host && { cluster: new Reference(host.variable) }),
      ...(component.hasVendorsAccount && { transform: WITHOUT_ACCOUNT }),
    });
  const written = typed instanceof Cast ? new Cast(linked(typed.value)) : linked(typed);
  const statement = construction(new Call(`new ${CLASS_NAMES[kind]}`, [pulumiName, written]), variable);
  if (!podSecret) return [statement];

  const metadata = args.namespace === undefined ? {} : { metadata: { namespace: args.namespace } };
  const secret = new Call("new k8s.core.v1.Secret", [
    `${pulumiName}-env`,
    { ...metadata, stringData: podSecret.stringData },
  ]);
  return [construction(secret, podSecret.variable), statement];
}

function preamble(components: Component[], scope: Scope): string[] {
  const classes = [...new Set(components.map(({ kind }) => CLASS_NAMES[kind]))].sort();
  const imports = [
    ...(components.some(({ podSecret }) => podSecret) ? ['import * as k8s from "@pulumi/kubernetes";'] : []),
    ...(scope.usesConfig ? ['import * as pulumi from "@pulumi/pulumi";'] : []),
    `import { ${classes.join(", ")} } from "pulumi-flink";`,
  ];
  const configuration = ["const config = new pulumi.Config();", ...scope.declarations];
  return [imports, ...(scope.usesConfig ? [configuration] : [])].map((lines) => lines.join("\n"));
}

export function writeProgram(resources: Resource[], options: Options): { program: string; remarks: Remark[] } {
  const scope = new Scope();
  const given = resources.map((resource) => componentOf(resource, options, scope));
  const jobs = given.filter(({ kind }) => kind === "sessionJob");
  const components = [...given.filter(({ kind }) => kind !== "sessionJob"), ...jobs];
  const names = pulumiNames(components);

  const jobsOn = groupedBy(jobs, ({ namespace, deploymentName }) => [namespace, deploymentName]);
  const hosts = new Map<Component, Host>();
  const statements = components.flatMap((component) => {
    const host = hosts.get(component);
    const checked = reportFaults(component, host?.checked);
    const guests = component.kind === "sessionCluster" ? jobsOn([component.namespace, component.name]) : [];
    const stem = component.name.replace(/-?cluster$/, "");
    const variable = guests.length > 0 ? scope.variable(camelCase(`${stem} cluster`)) : undefined;
    if (variable) for (const job of guests) hosts.set(job, { variable, checked });
    const pulumiName = names.get(component) ?? component.name;
    return statementsOf(component, { pulumiName, variable, host }, options.shapes);
  });
  return {
    program: `${[...preamble(components, scope), ...statements].join("\n\n")}\n`,
    remarks: given.flatMap(({ remarks }) => remarks.toSorted(byLine)),
  };
}
