// Pulumi derives children's aliases from their parent's only while the state has no resource under the parent's new
// URN. An update that refused a rename has left one there, so the children are given their aliases outright.
import * as pulumi from "@pulumi/pulumi";
import { resourceNameIn } from "../ownership/renames";
import { internalsOf } from "./outputInternals";

async function urnOfAlias(
  given: pulumi.Input<pulumi.URN | pulumi.Alias>,
  type: string,
  name: string,
  parent?: pulumi.Resource,
): Promise<unknown> {
  const alias = (await internalsOf(pulumi.output(given)).promise(true)) as pulumi.URN | pulumi.Alias | undefined;
  if (typeof alias !== "object") return alias;
  const formerParent = "parent" in alias ? alias.parent : parent;
  const [project, stack] = [alias.project, alias.stack] as (string | undefined)[];
  const urn = pulumi.createUrn(alias.name ?? name, alias.type ?? type, formerParent, project, stack);
  return internalsOf(urn).promise(true);
}

export async function formerUrnsOf(type: string, name: string, options: pulumi.ResourceOptions): Promise<string[]> {
  const urns = await Promise.all((options.aliases ?? []).map((alias) => urnOfAlias(alias, type, name, options.parent)));
  return urns.filter((urn) => typeof urn === "string");
}

/** For the child whose name is the component's and this suffix. */
export function childAliases(formerUrns: readonly string[], suffix = ""): pulumi.Alias[] {
  return formerUrns.map((parent) => ({ parent, name: resourceNameIn(parent) + suffix }));
}
