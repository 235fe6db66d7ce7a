// What a script does to catalogs that outlast the job. It does so again at every start.
import type { SqlStep } from "./sql";
import { keywordsOf, optionsIn, tokensOf, unquoted, type Token } from "./sqlTokens";

export interface CatalogChange {
  line: number;
  /** It destroys data, or fails the second time for lack of these words. */
  effect: "destroys" | "IF NOT EXISTS" | "IF EXISTS";
}

/** A statement's words up to the name of what it is about. */
const HEAD =
  /^(?<verb>CREATE OR REPLACE|REPLACE|CREATE|DROP|ALTER|USE) (?<object>(?:MATERIALIZED )?TABLE |DATABASE |VIEW |FUNCTION |MODEL |CATALOG |)(?<guard>IF (?:NOT )?EXISTS |)/;

/** The parts of the dotted name that the tokens start with. */
function nameOf(tokens: Token[]): string[] {
  const end = tokens.findIndex(({ text }, index) => index % 2 === 1 && text !== ".");
  return tokens.slice(0, end < 0 ? undefined : end).flatMap((token, index) => (index % 2 ? [] : unquoted(token)));
}

function effectOf(verb: string, object: string, guard: string, rest: string): CatalogChange["effect"] | undefined {
  const holdsData = /TABLE|DATABASE/.test(object);
  if (
    holdsData &&
    (/DROP|REPLACE/.test(verb) ||
      (verb === "ALTER" && / DROP (?!(WATERMARK|PRIMARY|CONSTRAINT|DISTRIBUTION) )/.test(rest)))
  )
    return "destroys";
  if (guard) return undefined;
  return verb === "CREATE" ? "IF NOT EXISTS" : verb === "DROP" ? "IF EXISTS" : undefined;
}

/** A catalog that the script does not create comes from a catalog store, and so lasts. */
export function catalogChanges(steps: readonly SqlStep[], builtInCatalog = "default_catalog"): CatalogChange[] {
  const inMemory = new Set([builtInCatalog]);
  let current = builtInCatalog;
  return steps.flatMap((step): CatalogChange[] => {
    if (step.kind !== "other" && step.kind !== "job") return [];
    const tokens = tokensOf(step.text);
    const keywords = keywordsOf(tokens);
    // The rows are the connector's, whichever catalog knows the table.
    if (keywords.startsWith("TRUNCATE ")) return [{ line: step.line, effect: "destroys" }];
    const { 0: head = "", groups: { verb = "", object = "", guard = "" } = {} } = HEAD.exec(keywords) ?? {};
    const rest = tokens.slice(head.split(" ").length - 1);
    const name = nameOf(rest);
    const [first = current] = name;
    if (verb === "USE" && (object === "CATALOG " || name.length === 2)) current = first;
    if (verb === "CREATE" && object === "CATALOG ") {
      if (optionsIn(rest).get("type") === "generic_in_memory") inMemory.add(first);
      else inMemory.delete(first);
    }
    if (object === "" || object === "CATALOG ") return [];
    const catalog = name.length === (object === "DATABASE " ? 2 : 3) ? first : current;
    const effect = inMemory.has(catalog) ? undefined : effectOf(verb, object, guard, keywordsOf(rest));
    return effect ? [{ line: step.line, effect }] : [];
  });
}
