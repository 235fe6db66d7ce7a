// A type as lines of `path: type`, so that a change to it is a change to just the lines concerned.
import ts from "typescript";

const { Undefined, StringLiteral, NumberLiteral, Object: AnObject, Intersection } = ts.TypeFlags;

/** Kubernetes' types are Kubernetes' contract. */
function isOfKubernetes({ symbol }: ts.Type): boolean {
  return symbol?.declarations?.some((node) => node.getSourceFile().fileName.includes("/@kubernetes/")) ?? false;
}

const membersOf = (type: ts.Type) => (type.isUnion() ? type.types : [type]).filter(({ flags }) => !(flags & Undefined));

/** `named` are types with a listing of their own. */
export function linesOf(checker: ts.TypeChecker, root: ts.Type, named: Map<ts.Type, string>): string[] {
  const nameOf = (type: ts.Type): string | undefined => {
    const members = membersOf(type);
    const isSame = (other: ts.Type[]) => other.length === members.length && other.every((one) => members.includes(one));
    return [...named].find(([other]) => isSame(membersOf(other)))?.[1];
  };
  const isLeaf = (type: ts.Type) => !(type.flags & (AnObject | Intersection)) || isOfKubernetes(type);

  /** What tells the members of a union apart. */
  const labelOf = (type: ts.Type): string => {
    const kind = type.getProperty("kind") ?? type.getProperty("step") ?? type.getProperty("status");
    const kinds = kind ? membersOf(checker.getTypeOfSymbol(kind)) : [];
    const literals = kinds.filter(({ flags }) => flags & (StringLiteral | NumberLiteral));
    return literals.length > 0
      ? `(${literals
          .map((one) => (one as ts.LiteralType).value)
          .sort()
          .join("|")})`
      : "";
  };

  const ofObject = (type: ts.Type, path: string, above: ts.Type[]): string[] => {
    if (above.includes(type)) return [`${path}: (recursive)`];
    const inside = [...above, type];
    if (checker.isArrayType(type))
      return walk(checker.getTypeArguments(type as ts.TypeReference)[0]!, `${path}[]`, inside);
    const fields = checker.getPropertiesOfType(type).flatMap((field) => {
      const mark = field.flags & ts.SymbolFlags.Optional ? "?" : "";
      return walk(checker.getTypeOfSymbol(field), `${path}.${field.name}${mark}`, inside);
    });
    const entries = checker.getIndexInfosOfType(type).flatMap((index) => walk(index.type, `${path}.*`, inside));
    return fields.length + entries.length > 0 ? [...fields, ...entries] : [`${path}: {}`];
  };

  const walk = (type: ts.Type, path: string, above: ts.Type[]): string[] => {
    const name = path && nameOf(type);
    if (name) return [`${path}: ${name}`];
    const objects = membersOf(type).filter((one) => !isLeaf(one));
    const leaves = membersOf(type)
      .filter(isLeaf)
      .map((one) => checker.typeToString(one))
      .sort();
    return [
      ...(leaves.length > 0 ? [`${path}: ${leaves.join(" | ")}`] : []),
      ...objects.flatMap((one) => ofObject(one, objects.length > 1 ? path + labelOf(one) : path, above)),
    ];
  };
  return [...new Set(walk(root, "", []))].map((line) => line.replace(/^\./, "")).sort();
}
