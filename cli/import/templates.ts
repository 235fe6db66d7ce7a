// Tells an unrendered template from the "{{" that ingress templates, Vault annotations and SQL hold for good reason.

const OF_HELM = /\{\{[^{}\n]{0,200}(\.(Values|Release|Chart|Capabilities|Files)\b|\binclude "|\btoYaml\b)/;
/** Where YAML would take the braces for a map. */
const UNQUOTED_ACTION = /(^\s*|[:-]\s+)\{[{%]/;

export const UNRENDERED =
  "This is a template that has not been rendered. Render it first: helm template CHART | pulumi-flink import -";

export function holdsHelmAction(text: string): boolean {
  return OF_HELM.test(text);
}

/** The line of the template action that explains why YAML cannot be read at this line, if there is one. */
export function templateLine(text: string, brokenLine: number): number | undefined {
  const index = text.split("\n").findIndex((line, index) => {
    const isNear = Math.abs(index + 1 - brokenLine) <= 1;
    return !line.trimStart().startsWith("#") && (holdsHelmAction(line) || (isNear && UNQUOTED_ACTION.test(line)));
  });
  return index < 0 ? undefined : index + 1;
}
