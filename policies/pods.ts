// The parts of a cluster's pods, each with the path at which the user wrote it.
import { spellingsOf } from "../sdk/spec/configuration";
import { imageOf, MAIN_CONTAINER } from "../sdk/spec/podTemplates";
import { isOmitted, POD_TEMPLATES, type RuleContext } from "../sdk/spec/rules/rule";
import { listAt, valueAt, type Path } from "../sdk/spec/tree";
import { isCluster, type Spec } from "../sdk/spec/types";

export const POD_SPECS: Path[] = POD_TEMPLATES.map((template) => [...template.split("."), "spec"]);

export function itemsAt(spec: Spec, list: Path): Path[] {
  return listAt(spec, list).map((_, index) => [...list, index]);
}

export function containersOf(spec: Spec): Path[] {
  return POD_SPECS.flatMap((pod) => ["containers", "initContainers"].flatMap((list) => itemsAt(spec, [...pod, list])));
}

/** Every image that the pods run. */
export function imagesOf(spec: Spec, context: RuleContext): { path: Path; value: string }[] {
  if (!isCluster(spec)) return [];
  const isMain = (container: Path): boolean => valueAt(spec, [...container, "name"]) === MAIN_CONTAINER;
  const given = (paths: Path[]): { path: Path; value: string }[] =>
    paths.flatMap((path) => {
      const value = valueAt(spec, path);
      return typeof value === "string" ? [{ path, value }] : [];
    });
  const inContainers = (containers: Path[]): Path[] => containers.map((container) => [...container, "image"]);
  const keys = spellingsOf("kubernetes.container.image.ref").map((key) => ["flinkConfiguration", key]);
  const containers = containersOf(spec);

  const [explicit] = given([["image"], ...keys]);
  const main = explicit ? [explicit] : given(inContainers(containers.filter(isMain)));
  // What an operator defaults to cannot be seen from here.
  const isOpen =
    context.isManifest ?? ["flinkConfiguration", ...POD_TEMPLATES].some((path) => isOmitted(context, path));
  const byDefault = main.length > 0 || isOpen ? [] : [{ path: ["image"], value: imageOf(spec, "jobManager") }];
  return [...main, ...byDefault, ...given(inContainers(containers.filter((container) => !isMain(container))))];
}
