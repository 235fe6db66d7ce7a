// Pulumi's own `transforms` option can change a job's pods behind the Rollout's back. So the objects are tried with it
// first, and the Rollout is told the result: it then checks that version, and stops the job with a savepoint.
import type * as pulumi from "@pulumi/pulumi";
import { reveal, spreadUnknowns } from "../sdk/pulumi/inputs";
import { transformedInputsOf } from "../sdk/pulumi/transformedInputs";
import { userError } from "../sdk/pulumi/userError";
import { holdsSecret, unwrapSecrets } from "../sdk/pulumi/wireSecrets";
import { partsOf, type Objects, type Part, type RenderedObject } from "../sdk/render/objects";
import { digest } from "../sdk/spec/digest";
import { MASK } from "../sdk/spec/marks";
import { mapLeaves, valueAt, withoutNulls, withoutUndefined, withValueAt } from "../sdk/spec/tree";
import { childNameOf, classOf } from "./kubernetesChildren";
import type { ResolvedArguments } from "./resolvedArguments";

/** The fields that reach a job's pods. */
const FIELDS: Partial<Record<Part, string[]>> = {
  secret: ["data", "stringData"],
  configMap: ["data"],
  jobManager: ["spec"],
  taskManager: ["spec"],
  resource: ["spec"],
};

const typeOf = ({ apiVersion = "", kind }: RenderedObject): string =>
  `kubernetes:${apiVersion.includes("/") ? apiVersion : `core/${apiVersion}`}:${kind}`;

const identityOf = (object: unknown): string =>
  digest(["name", "namespace"].map((key) => valueAt(reveal(unwrapSecrets(object)), ["metadata", key])));

function faultOf(part: Part, before: unknown, after: unknown, fields: unknown[]): string | undefined {
  if (identityOf(before) !== identityOf(after))
    return "changes its name or namespace, by which the library finds it. Set the component's name or namespace instead.";
  if (fields.length === 0) return undefined;
  if (part === "secret") return "changes its data, of which no upgrade would know. Pass the secret through env.";
  const hasSecret = holdsSecret(fields) || JSON.stringify(fields).includes(MASK);
  return hasSecret ? "puts a secret where it is stored in plain text. Pass the secret through env." : undefined;
}

async function transformedObject(
  { component, name }: { component: pulumi.Resource; name: string },
  [part, object]: [Part, RenderedObject],
  options: pulumi.CustomResourceOptions | undefined,
): Promise<[Part, RenderedObject][]> {
  const shown =
    part === "secret" ? mapLeaves(object, (leaf, [field]) => (field === "stringData" ? MASK : leaf)) : object;
  const props = spreadUnknowns(withoutUndefined(shown)) as object;
  const trial = {
    Class: classOf(part),
    type: typeOf(object),
    name: childNameOf(name, part),
    props,
    options: { ...options, parent: component },
  };
  const after = await transformedInputsOf(trial);
  if (!after) return [];

  const valueIn = (tree: unknown, field: string): unknown => withoutNulls(valueAt(tree, [field]));
  const changed = (FIELDS[part] ?? []).filter(
    (field) => digest(valueIn(after, field)) !== digest(valueIn(props, field)),
  );
  const fault = faultOf(
    part,
    props,
    after,
    changed.map((field) => valueIn(after, field)),
  );
  if (fault) throw userError(component, `A transform of the ${object.kind} "${trial.name}" ${fault}`);
  if (changed.length === 0) return [];
  return [[part, changed.reduce((all, field) => withValueAt(all, [field], valueIn(after, field)), object)]];
}

/** Only those that it changes in a way that reaches the pods. They are registered as they were, for Pulumi to change. */
export async function objectsChangedByPulumi(
  parent: { component: pulumi.Resource; name: string },
  { objects, transformed }: ResolvedArguments,
): Promise<Objects> {
  const tried = partsOf(objects).filter(([part]) => FIELDS[part]);
  const changed = await Promise.all(tried.map((one) => transformedObject(parent, one, transformed.options[one[0]])));
  return Object.fromEntries(changed.flat());
}
