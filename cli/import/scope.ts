// The names of one program: its variables, and its keys in Pulumi's configuration.
import { SecretValue, UNKNOWN } from "../../sdk/spec/marks";
import { ConfigRead, Placeholder, type ConfigMethod } from "./code";
import { quoted } from "./literals";

const LONGEST_NAME = 40;

export function camelCase(text: string): string {
  const words = text.split(/[^A-Za-z\d]+/).map((word) => (word === word.toUpperCase() ? word.toLowerCase() : word));
  const joined = words.map((word) => word.charAt(0).toUpperCase() + word.slice(1)).join("");
  return joined.replace(/^\d+/, "").replace(/^./, (first) => first.toLowerCase());
}

/** Hands out each name once. */
export class Names {
  /** Each name that is taken, with the last number that was tried after it. */
  private readonly taken = new Map<string, number>();

  claim(wanted: string): string {
    let [name, number] = [wanted, this.taken.get(wanted) ?? 1];
    while (this.taken.has(name)) name = `${wanted}${++number}`;
    this.taken.set(name, 1).set(wanted, number);
    return name;
  }
}

export class Scope {
  readonly placeholders = new Map<string, Placeholder>();
  usesConfig = false;
  private readonly variables = new Names();
  private readonly secretKeys = new Names();
  private readonly secrets = new Map<string, string>();

  /** `wanted` is in capitals or has a suffix, so that it is no reserved word. */
  variable(wanted: string): string {
    return this.variables.claim(wanted.slice(0, LONGEST_NAME));
  }

  read(method: ConfigMethod, key: string, choices?: unknown[]): ConfigRead {
    this.usesConfig = true;
    const type = choices ? `<${choices.map((choice) => quoted(String(choice))).join(" | ")}>` : "";
    const call = new ConfigRead(method, key, type);
    if (method === "requireSecret") call.standIn = new SecretValue(UNKNOWN);
    return call;
  }

  /** The same secret under the same name has one key, in however many resources it is. */
  secretKey(name: string, value: string): string {
    const identity = JSON.stringify([name, value]);
    const key = this.secrets.get(identity) ?? this.secretKeys.claim(name);
    this.secrets.set(identity, key);
    return key;
  }

  placeholder(key: string, fallback?: string): Placeholder {
    const identity = JSON.stringify([key, fallback]);
    const known = this.placeholders.get(identity) ?? new Placeholder(this.variable(key.toUpperCase()), key, fallback);
    this.placeholders.set(identity, known);
    this.usesConfig = true;
    return known;
  }
}
