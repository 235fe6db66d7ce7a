// Reads what `pulumi preview --json` printed, as shells and CI systems save it.
import { z } from "zod";

const properties = z.record(z.string(), z.unknown()).nullish();
const state = z.object({ inputs: properties, outputs: properties, retainOnDelete: z.boolean().nullish() }).nullish();
const step = z.object({ op: z.string(), urn: z.string(), oldState: state, newState: state });
const diagnostic = z.object({
  urn: z.string().nullish(),
  message: z.string().nullish(),
  severity: z.string().nullish(),
});
const preview = z.object({
  steps: z.array(step).nullish(),
  diagnostics: z.array(diagnostic).nullish(),
  changeSummary: z.record(z.string(), z.number()).nullish(),
});

export type Step = z.output<typeof step>;
export type Preview = z.output<typeof preview>;

const HOW = "Give the output of: pulumi preview --json";

/** Why it is no JSON. The parser's own message quotes the text, which may hold a secret. */
function causeOf(text: string): string {
  if (text === "") return `The input is empty, so Pulumi probably failed before the preview. ${HOW}`;
  if (text.startsWith('{"sequence":'))
    return `The input is a stream of events. ${HOW}, without PULUMI_ENABLE_STREAMING_JSON_PREVIEW.`;
  const cause = !text.startsWith("{")
    ? "it starts with other text"
    : text.endsWith("}")
      ? "it is cut off, or has other text or a second document in it"
      : "it is cut off, or ends with other text";
  return `The input is not one whole JSON document: ${cause}. ${HOW}, without 2>&1, and from an npm script with npm run --silent.`;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(causeOf(text.trim()), { cause: error });
  }
}

export function readPreview(text: string): Preview {
  const { data, error } = preview.safeParse(parseJson(text));
  // Taking other JSON for a preview without changes would let anything through --fail-on.
  if (data && (data.steps ?? data.diagnostics ?? data.changeSummary)) return data;
  const issue = error?.issues[0];
  throw new Error(`The input is not a preview${issue ? ` (${issue.path.join(".")}: ${issue.message})` : ""}. ${HOW}`);
}
