// From a component's arguments to everything that its children are made from.
import * as pulumi from "@pulumi/pulumi";
import { render, renderSecret } from "../sdk/render";
import type { Objects } from "../sdk/render/objects";
import { formatErrors, formatFinding, type Finding } from "../sdk/spec/findings";
import { UNKNOWN } from "../sdk/spec/marks";
import { parseArguments } from "../sdk/spec/parse";
import type { Path } from "../sdk/spec/tree";
import { CLASS_NAMES, type Kind, type Configuration, type SessionClusterSpec, type Spec } from "../sdk/spec/types";
import type { Transforms } from "./args/transforms";
import { comesFromResource, resolveInputs, reveal } from "../sdk/pulumi/inputs";
import { withLocalFiles } from "./localFiles";
import { defaultNamespaceOf, providerSettingsOf, type ProviderSettings } from "../sdk/pulumi/providerSettings";
import { untilOutputsAreRead, untilRegistered } from "../sdk/pulumi/registration";
import { userError } from "../sdk/pulumi/userError";
import { renderOnlyFindings } from "./renderOnly";
import { applyTransforms, transformFindings, type Transformed } from "./transforms";

export interface Draft {
  kind: Kind;
  /** The Pulumi resource's name. */
  name: string;
  /** The arguments that are data. */
  args: object;
  transform?: Transforms;
  /** A session job's cluster, if it is in the same program. */
  cluster?: ResolvedArguments;
  /** What the component has found wrong with the other arguments. */
  findings: Finding[];
  /** Whether it has the option `dependsOn`. */
  hasDependencies: boolean;
}

export interface ResolvedArguments {
  spec: Spec;
  /** Arguments that are unknown in a preview, and that the spec therefore lacks. */
  unknown: Path[];
  operatorConfiguration?: Configuration;
  secrets: string[];
  /** After the transforms. */
  objects: Objects;
  transformed: Pick<Transformed, "changed" | "options">;
  settings: ProviderSettings;
  /** The resources that the arguments came from. */
  resources: pulumi.Resource[];
}

type Arguments = Record<string, unknown>;

/** These maps may hold secrets, so one that is both secret and unknown as a whole is merely unknown. */
function withoutUnknownSecretMaps(args: Arguments): Arguments {
  const unknown = ["env", "flinkConfiguration"].filter((key) => reveal(args[key]) === UNKNOWN);
  return { ...args, ...Object.fromEntries(unknown.map((key) => [key, UNKNOWN])) };
}

export async function resolveArguments(component: pulumi.Resource, draft: Draft): Promise<ResolvedArguments> {
  const { kind, name, cluster, transform } = draft;
  const refusal = async (errors: Finding[]): Promise<Error> => {
    // Had the outputs failed before Pulumi reads them, Node would warn of that beside the error.
    await untilOutputsAreRead(component);
    return userError(component, formatErrors(`${CLASS_NAMES[kind]} "${name}"`, errors));
  };

  const [inputs, settings] = await Promise.all([resolveInputs(draft.args), providerSettingsOf(component)]);
  // The component is registered only after what it depends on, which may be what builds its files.
  if (draft.hasDependencies) await untilRegistered(component);
  const mayBeBuilt = async (path: Path): Promise<boolean> =>
    pulumi.runtime.isDryRun() && (draft.hasDependencies || (await comesFromResource(draft.args, path)));
  const given = withoutUnknownSecretMaps(inputs.value as Arguments);
  const { args, findings: ofFiles } = await withLocalFiles(given, mayBeBuilt);
  const namespace = (args.namespace ?? cluster) ? "default" : await defaultNamespaceOf(settings);
  const parsed = parseArguments(kind, args, {
    name,
    namespace,
    cluster: cluster?.spec as SessionClusterSpec | undefined,
    clusterOmitted: cluster?.unknown,
    operatorConfiguration: cluster?.operatorConfiguration,
    isTransformed: transform !== undefined || Object.keys(cluster?.transformed.changed ?? {}).length > 0,
  });
  const { spec, secrets, omitted, findings: ofSpec } = parsed;

  const ofRendering = settings.rendersYaml ? renderOnlyFindings(spec) : [];
  const findings = [...ofSpec, ...ofFiles, ...ofRendering, ...draft.findings, ...transformFindings(transform)];
  for (const warning of findings.filter(({ severity }) => severity === "warning")) {
    void pulumi.log.warn(formatFinding(warning), component);
  }
  const errors = findings.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw await refusal(errors);

  const rendered = { ...render(spec), secret: spec.secrets ? renderSecret(spec, secrets) : undefined };
  const transformed = await applyTransforms(rendered, transform);
  if (transformed.findings.length > 0) throw await refusal(transformed.findings);
  return {
    spec,
    unknown: omitted,
    operatorConfiguration: parsed.context.operatorConfiguration,
    secrets: Object.values(secrets),
    objects: { ...rendered, ...transformed.changed },
    transformed,
    settings,
    resources: [...inputs.resources, ...transformed.resources],
  };
}
