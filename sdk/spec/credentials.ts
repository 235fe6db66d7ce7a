// What looks like a secret, in a name, a text or a tree. The policy, `import` and every message go by this alone.
import { mapLeaves, valueAt, type Path } from "./tree";

/** From its start to before its end. */
export type Span = readonly [start: number, end: number];

// Names are matched as lowercase words with a space between them.
const ENDS_AS_SECRET = new RegExp(
  `(${[
    "(secret|token|credentials?|pwd|authorization|user ?info|auth params|http headers?)",
    "(^| |store|key|db|pg)(pass|pw)",
    "(secret|api|private|account|service|license|master|encryption|signing|client|app|subscription) ?key",
    "(secret|api|shared) ?access ?(key|signature)",
    "(keystore|ssl|tls|sas|auth|hmac) key",
    "(^| )(sas|basic auth)",
  ].join("|")})( (value|string|base64|b64|pem|json))?( ?\\d+)?$|^fs azure (account key|sas) `,
);
const PASSWORD = /pass(word|wd|phrase)|(^| )client secret /;
const POINTS_TO_ONE = new RegExp(
  `(${[
    "(^| )(file|filename|path|location|dir|name|id|arn|ref|url|uri|env|var|field|column|provider|class|type|source)",
    "(^| )(enabled?|required|length|policy|encoder|algorithm|timeout|interval)",
    "(tls|pull|password|existing|k8s|kubernetes) ?secret",
    "(page|next|continuation|resume) token",
  ].join("|")})$`,
);

/** Whether a key, variable or flag of this name holds a secret. "password-file" only points to one. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z\d]+/g, " ")
    .trim();
  return (ENDS_AS_SECRET.test(words) || PASSWORD.test(words)) && !POINTS_TO_ONE.test(words);
}

/** Filled in later, by a shell, Kubernetes, Kafka or a template. `${NAME:-default}` may hold a password itself. */
const VARIABLE = String.raw`\$\{(?![^{}]{0,200}:[-=][^}])[^{}]{1,200}\}|\$\([^()]{1,200}\)|\{\{[^{}]{1,200}\}\}`;
/** A password may start with "$" too, so without braces the name must be one that a secret's variable would have. */
const BARE_VARIABLE = /\$(?:[A-Z\d]{1,40}_){0,9}(?:PASSWORD|PASSWD|PASS|PWD|PW|SECRET|TOKEN|KEY|USER|USERNAME)\b/g;
const SWITCH_OR_MASK = /^(true|false|null|none|\*+|\[(secret|hidden)\])$/i;
/** Code that fetches a secret, as in a message's advice. */
const CODE = /^([{[]$|config\.\w+\(|System\.getenv\(|os\.environ)/;
const FILE = /^(file:\/*)?\/[a-z][a-z\d._-]*\/[\w./-]*$|^[\w./-]+\.(json|pem|key|jks|p12|txt|properties)$/;

/** Whether the value only says where a secret comes from. */
export function isReference(value: string): boolean {
  const rest = value.replace(new RegExp(VARIABLE, "g"), "").replace(BARE_VARIABLE, "").trim();
  return (
    rest === "" ||
    (rest !== value.trim() && /^(Bearer|Basic|:)$/.test(rest)) ||
    FILE.test(value.trim()) ||
    CODE.test(value)
  );
}

const isLiteral = (value: string): boolean => !isReference(value) && !SWITCH_OR_MASK.test(value.trim());

/** Secrets that are known by their form. The secret is the first group. */
const FORMS = [
  /:\/\/[^/\s:@"']{0,200}:([^/\s"']{1,2000})@/dg,
  /\bs3[anp]?:\/\/\w{1,128}:([\w/+=%]{1,200})@/dg,
  /\bhttps?:\/\/([\w-]{16,200})@/dg,
  /[?&](?:sig|signature|key|x-(?:amz|goog)-(?:signature|credential))=([^\s&"']+)/dgi,
  /\bjdbc:oracle:\w{1,9}:\w{1,200}\/([^\s@]{1,200})@/dg,
  /\bhooks\.slack\.com\/services\/([\w/]+)/dg,
  /\bcurl\b.{0,200}? (?:-u|--user) ["']?[^\s:]{1,200}:([^\s"']+)/dg,
  /\b(?:Bearer|Basic) (?=[a-z]{0,200}[A-Z\d])(?![A-Z][a-z]+\b)([\w.~+/=-]{8,})/dg,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----([^-]+)/dg,
  /(?<![\w-])(eyJ[\w-]{8,2000}\.[\w-]{8,}\.[\w-]*|(?:gh[pousr]_|github_pat_|glpat-|xox[abps]-|sk_live_)[\w-]{16,})/dg,
];

/** A name, and what leads to its value: in properties, YAML, JSON, SQL, a command line or Hadoop's XML. */
const NAME =
  /(?<![\w.-])(?<name>[\w.-]{1,200})(?<link>\\?["']?[ \t]{0,40}[=:][ \t]{0,40}|<\/name>\s{0,40}<value>|(?<=<[\w.-]+)>|(?<=--[\w.-]+)[ \t]{1,40}(?!-))/g;
const QUOTED = /\\"((?:(?!\\").)*)|"((?:\\.|[^"\\\n])*)|''([^'\s;,)][^'\n]*)''|'((?:''|[^'\n])*)/dy;
const WORD = new RegExp(String.raw`((?:(?:Bearer|Basic) )?(?:${VARIABLE}|[^\s"';&])+)`, "dy");
const REST_OF_LINE = /(.*\S)/dy;
const BLOCK = /[|>][-+]?\n([ \t]+\S.*(?:\n[ \t]+\S.*)*)/dy;
const ELEMENT = /([^<]*)<\//dy;

function spanAt(pattern: RegExp, text: string, at: number): Span | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.indices?.slice(1).find(Boolean);
}

function valueSpan(text: string, { 0: whole, index, groups }: RegExpExecArray): Span | undefined {
  const [at, link = ""] = [index + whole.length, groups?.link];
  if (link.endsWith(">")) return spanAt(ELEMENT, text, at);
  const quoted = spanAt(QUOTED, text, at);
  if (quoted) return quoted;
  const startsLine = /(^|\n)[ \t]*$/.test(text.slice(Math.max(0, index - 80), index));
  const word = spanAt(WORD, text, at);
  if (link === "=" || link.trim() === "") {
    // In a connection string, more pairs follow on the line.
    const isWholeLine = startsLine && link === "=" && !/^[;&\s][ \w.-]{1,80}=/.test(text.slice(word?.[1] ?? at));
    return isWholeLine ? spanAt(REST_OF_LINE, text, at) : word;
  }
  if (startsLine && link !== ":") {
    const value = spanAt(BLOCK, text, at) ?? spanAt(REST_OF_LINE, text, at);
    const rest = value ? text.slice(...value) : "";
    const isSentence = /[.?]$/.test(rest) && rest.split(" ", 5).length > 4;
    return isSentence ? undefined : value;
  }
  // Within a line, "a.token = b.token" is a query, "bad token: expired" a sentence, and "secret: db" a Secret's name.
  const isProse = !word || /^[A-Za-z][a-z]*[.,:]?$/.test(text.slice(...word));
  return link.endsWith(": ") && !isProse && groups?.name !== "secret" ? word : undefined;
}

/** Where a text holds secrets, such as the password in a URL, a JAAS line or a connection string. */
export function secretSpans(text: string): Span[] {
  const spans = FORMS.flatMap((form) => [...text.matchAll(form)].flatMap(({ indices }) => indices?.slice(1) ?? []));
  let end = 0;
  for (const match of text.matchAll(NAME)) {
    const span = match.index >= end && isSecretName(match.groups?.name ?? "") ? valueSpan(text, match) : undefined;
    if (span) spans.push(span as [number, number]);
    end = span?.[1] ?? end;
  }
  return spans.filter((span) => isLiteral(text.slice(...span)));
}

/** The name that the value at this path is given under: its key, variable or flag. "" if it has none. */
export function nameOfValue(tree: unknown, path: Path): string {
  const [key, parent] = [path.at(-1), valueAt(tree, path.slice(0, -1))];
  if (typeof key === "number") {
    const textAt = (index: number): string =>
      [valueAt(parent, [index])].filter((one) => typeof one === "string").join();
    const own = /^-{1,2}D?([\w.-]+)=/.exec(textAt(key));
    return (own ?? (textAt(key).startsWith("--") ? undefined : /^--?([\w.-]+)$/.exec(textAt(key - 1))))?.[1] ?? "";
  }
  const sibling = valueAt(parent, ["name"]);
  if (key === "value" && typeof sibling === "string") return sibling;
  // These only ever name a Secret, or select by a label.
  if (path.slice(0, -1).some((outer) => /^(secretKeyRef|annotations|labels|nodeSelector)$/.test(String(outer))))
    return "";
  const nested = path.indexOf("flinkConfiguration");
  if (nested >= 0) return path.slice(nested + 1).join(".");
  return key === "secret" && path.at(-2) !== "env" && path.at(-2) !== "options" ? "" : (key ?? "");
}

/** Flink's keys that list Secrets by name. */
const NAMES_SECRETS = /^kubernetes\.(secrets|env\.secretKeyRef)\b/;

/** The secrets in a value that is given under this name. */
export function secretsIn(value: string, name = "", moreNames: readonly string[] = []): string[] {
  if (NAMES_SECRETS.test(name)) return [];
  const own = value.startsWith("-") && value.includes(`${name}=`) ? value.slice(value.indexOf("=") + 1) : value;
  const isWhole = (isSecretName(name) || moreNames.includes(name)) && isLiteral(own);
  return [...(isWhole ? [own] : []), ...secretSpans(value).map((span) => value.slice(...span))];
}

export interface PlainSecret {
  path: Path;
  name: string;
  /** The parts of the value that are secret. */
  parts: string[];
}

/** Every text in arguments, a manifest or a pod that is or holds a secret. */
export function plainSecretsOf(tree: unknown, moreNames: readonly string[] = []): PlainSecret[] {
  const found: PlainSecret[] = [];
  mapLeaves(tree, (leaf, path) => {
    if (typeof leaf !== "string") return;
    const name = nameOfValue(tree, path);
    const parts = secretsIn(leaf, name, moreNames);
    if (parts.length > 0) found.push({ path, name, parts });
  });
  return found;
}
