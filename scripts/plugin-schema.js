// plugin/schema.json, from the published declarations and their doc comments. Pulumi generates each language's SDK from it.
const ts = require("typescript");
const manifest = require("../package.json");

const ANY = { $ref: "pulumi.json#/Any" };
/** Callbacks cannot be sent to a plugin. */
const ONLY_IN_TYPESCRIPT = ["transform"];
const { TypeFlags, SymbolFlags } = ts;

const capitalized = (word) => word[0].toUpperCase() + word.slice(1);
const fileOf = (symbol) => symbol?.declarations?.[0]?.getSourceFile().fileName ?? "";
const isOfKubernetes = (symbol) => fileOf(symbol).includes("/@pulumi/kubernetes/");
const isOwn = (symbol) => !fileOf(symbol).includes("/node_modules/");
const distinct = (specs) => [...new Map(specs.map((spec) => [JSON.stringify(spec), spec])).values()];
const isPublic = (symbol) =>
  !(ts.getCombinedModifierFlags(symbol.declarations[0]) & ts.ModifierFlags.NonPublicAccessibilityModifier);

class SchemaWriter {
  types = {};
  /** The maps that are being described, as one may hold itself. */
  openMaps = new Set();

  constructor(checker) {
    this.checker = checker;
  }

  /** A default is only described. As a schema's default, each SDK would send it, and a change of it would restart jobs. */
  descriptionOf(symbol) {
    const fallback = symbol.getJsDocTags(this.checker).find(({ name }) => name === "default");
    const text = ts.displayPartsToString(symbol.getDocumentationComment(this.checker));
    const description = fallback ? `${text}\n\nDefault: ${ts.displayPartsToString(fallback.text)}.` : text;
    // Kubernetes' descriptions go on for paragraphs, which would be most of every SDK.
    return (isOfKubernetes(symbol) ? description.split("\n\n")[0] : description) || undefined;
  }

  /** Without what `Input` and `Output` add. */
  membersOf(type) {
    const output = type.getProperty("apply") && type.getProperty("get");
    if (output) return this.membersOf(this.checker.getTypeOfSymbol(output).getCallSignatures()[0].getReturnType());
    const isWrapper = (one) => ["Promise", "OutputInstance"].includes(one.symbol?.name);
    return (type.isUnion() ? type.types : [type]).filter(
      (one) => !(one.flags & TypeFlags.Undefined) && !isWrapper(one),
    );
  }

  /** Any string is taken too, so that the plugin reports a wrong one together with all other faults. */
  enumOf(values, name) {
    const described = { type: "string", enum: values.map((value) => ({ value })) };
    const same = Object.keys(this.types).find(
      (token) => JSON.stringify(this.types[token]) === JSON.stringify(described),
    );
    return [{ type: "string" }, this.declare(same ?? `flink:index:${name}`, () => described, same !== undefined)];
  }

  declare(token, describe, mayExist) {
    if (!(token in this.types)) {
      this.types[token] = {};
      this.types[token] = describe();
    } else if (!mayExist) throw new Error(`Two types of the schema would be called ${token}.`);
    return { $ref: `#/types/${token}` };
  }

  mapOf(type, values, name) {
    if (this.openMaps.has(type)) return { type: "object", additionalProperties: ANY };
    this.openMaps.add(type);
    const additionalProperties = this.specOf(values, name);
    this.openMaps.delete(type);
    return { type: "object", additionalProperties };
  }

  objectOf(type, name) {
    const { checker } = this;
    if (checker.isArrayType(type))
      return { type: "array", items: this.specOf(checker.getTypeArguments(type)[0], name) };
    if (type.symbol.name === "FileAsset") return { $ref: "pulumi.json#/Asset" };
    if (type.isClass()) return { $ref: `#/resources/flink:index:${type.symbol.name}` };
    // A schema's type has either properties or any keys. Beam's options have both.
    const values = type.getStringIndexType();
    if (values) return this.mapOf(type, values, name);

    const { symbol } = type.aliasSymbol?.name === "Partial" ? type.aliasTypeArguments[0] : type;
    const isNamed = Boolean(symbol.flags & SymbolFlags.Interface);
    // References to Kubernetes' own schema would tie each SDK to one version of its provider.
    const token = `flink:${isOfKubernetes(symbol) ? "pod" : "index"}:${isNamed ? symbol.name.replace(/Args$/, "") : name}`;
    const describe = () => ({
      type: "object",
      description: this.descriptionOf(symbol),
      ...this.propertiesOf(type.getProperties(), token.split(":")[2]),
    });
    return this.declare(token, describe, true);
  }

  /** `name` is for a type that has none of its own. */
  specOf(type, name, { isOutput = false, isKubernetes = false } = {}) {
    const members = this.membersOf(type);
    if (members.some(({ flags }) => flags & (TypeFlags.Unknown | TypeFlags.Any))) return ANY;
    const words = members.filter((one) => one.isStringLiteral()).map(({ value }) => value);
    if (words.length > 0) return isOutput ? { type: "string" } : { type: "string", oneOf: this.enumOf(words, name) };

    // A number that cannot also be written as text counts something.
    const numberType = members.length === 1 || isKubernetes ? "integer" : "number";
    const specs = distinct(
      members.map((one) => {
        if (one.flags & TypeFlags.String) return { type: "string" };
        if (one.flags & TypeFlags.Number) return { type: numberType };
        if (one.flags & TypeFlags.BooleanLike) return { type: "boolean" };
        if (one.flags & TypeFlags.Object) return this.objectOf(one, name);
        throw new Error(`scripts/plugin-schema.js cannot describe ${this.checker.typeToString(one)} in ${name}.`);
      }),
    );
    return specs.length === 1 ? specs[0] : { oneOf: specs };
  }

  propertiesOf(symbols, owner, isOutput) {
    const mayBeAbsent = (type) => type.isUnion() && type.types.some(({ flags }) => flags & TypeFlags.Undefined);
    const [properties, required] = [{}, []];
    for (const symbol of symbols.filter(({ name }) => !ONLY_IN_TYPESCRIPT.includes(name))) {
      const type = this.checker.getTypeOfSymbol(symbol);
      const name = owner + capitalized(symbol.name);
      const spec = this.specOf(type, name, { isOutput, isKubernetes: isOfKubernetes(symbol) });
      properties[symbol.name] = { ...spec, description: this.descriptionOf(symbol) };
      const value = isOutput ? (type.aliasTypeArguments?.[0] ?? type) : type;
      if (!(symbol.flags & SymbolFlags.Optional) && !mayBeAbsent(value)) required.push(symbol.name);
    }
    return { properties, ...(required.length > 0 && { required }) };
  }

  resourceOf(symbol) {
    const { checker } = this;
    const [, args] = checker.getTypeOfSymbol(symbol).getConstructSignatures()[0].getParameters();
    const inputs = this.propertiesOf(checker.getNonNullableType(checker.getTypeOfSymbol(args)).getProperties(), "");
    const outputs = checker.getDeclaredTypeOfSymbol(symbol).getProperties();
    return {
      isComponent: true,
      description: this.descriptionOf(symbol),
      inputProperties: inputs.properties,
      requiredInputs: inputs.required,
      ...this.propertiesOf(outputs.filter(isOwn).filter(isPublic), "", true),
    };
  }
}

function pluginSchema(file) {
  const program = ts.createProgram([file], { module: ts.ModuleKind.NodeNext, strict: true, types: [] });
  const checker = program.getTypeChecker();
  const exported = checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)));
  const classes = exported
    .map((symbol) => (symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol))
    .filter(({ flags }) => flags & SymbolFlags.Class);
  const writer = new SchemaWriter(checker);
  const resources = Object.fromEntries(classes.map((one) => [`flink:index:${one.name}`, writer.resourceOf(one)]));
  const schema = {
    name: "flink",
    displayName: "Flink",
    description: manifest.description,
    keywords: manifest.keywords,
    license: manifest.license,
    language: {
      csharp: { respectSchemaVersion: true },
      go: { respectSchemaVersion: true, generateResourceContainerTypes: true },
      python: { respectSchemaVersion: true, pyproject: { enabled: true } },
    },
    resources,
    types: Object.fromEntries(Object.entries(writer.types).sort(([a], [b]) => (a < b ? -1 : 1))),
  };
  return `${JSON.stringify(schema, undefined, 2)}\n`;
}

module.exports = { pluginSchema };
