// The one way from a text that Flink, the operator or Kubernetes wrote to a message: clean it whole, pick lines, cut them.
// Decisions are made on the text as it came, so a secret, or a missing right, changes only what is shown.
import { redact, type Redact } from "../spec/redact";

/** What is known of the secrets that a cluster's pods are given. */
export interface Secrets {
  redact: Redact;
  /** Set if some are not known: says why a job's own words are left out, and how to read them. */
  unread?: string;
  /** The same for words of earlier pods, which the operator's status keeps. Set also if a Secret has ever changed. */
  unreadForEarlier?: string;
}

/** Picks the lines that explain something. */
export type Excerpt = (text: string) => string[];

const LONGEST_LINE = 500;
const TYPE = /^[\w$.]*(?:Exception|Error|Throwable|Failure)(?=:|$)/;
const PLACE = /^ {2}at (?:[\w$./<>@-]+\([\w$. ]+(?::\d+)?\)|line \d+ of [\w.-]+\.py)/;

const shorten = (line: string): string => (line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line);

/** For the words of those who never see a Secret's content, such as the scheduler. */
export function quote(text: string, secrets: Secrets | undefined, excerpt: Excerpt = (all) => [all]): string[] {
  return excerpt((secrets?.redact ?? redact)(text)).map(shorten);
}

/** For a job's exceptions and logs, which may hold any secret that it has. */
export function quoteJob(text: string, secrets: Secrets | undefined, excerpt?: Excerpt): string[] {
  const lines = quote(text, secrets, excerpt);
  if (!secrets?.unread) return lines;
  const outline = lines.flatMap((line) => (TYPE.exec(line) ?? PLACE.exec(line))?.[0] ?? []);
  return outline.join() === lines.join() ? lines : [...outline, secrets.unread];
}
