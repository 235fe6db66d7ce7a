// Turns rules into Pulumi's resource policies, which run before a resource changes.
import type { ResourceValidationArgs, ResourceValidationPolicy } from "@pulumi/policy";
import { advise } from "../sdk/pulumi/policyLevel";
import { applyRemedy, plainCopy } from "../sdk/pulumi/policyProps";
import { digest } from "../sdk/spec/digest";
import type { Finding } from "../sdk/spec/findings";
import { checkRule } from "../sdk/spec/rules";
import { valueAt } from "../sdk/spec/tree";
import { pathInManifest } from "./manifest";
import { asText, describe } from "./message";
import type { PolicyRule } from "./rule";
import { configSchemaOf, exemptionFor, parseSettings, settingsSchemaOf, type Settings } from "./settings";
import { Sightings, type Sighting } from "./sightings";
import { isComponent, isManifest, isRendered, subjectOf, type Resource, type Subject } from "./subject";

const NO_INPUTS =
  "Its arguments were not shown to this pack, so no rule has run. " +
  "Use @pulumi/pulumi 3.202 or later, without PULUMI_NODEJS_SKIP_COMPONENT_INPUTS.";

interface Violation {
  resource: Resource;
  message: string;
  /** Whether the rule itself is unsure of it. */
  isDoubtful?: boolean;
}

function resourceOf({ type, urn, name, props, provider }: ResourceValidationArgs): Resource | undefined {
  if (!isComponent(type) && !isManifest(type)) return undefined;
  const resource = { type, urn, name, props: plainCopy(props), provider: provider?.urn };
  return isRendered(resource) ? undefined : resource;
}

function findingsOf(rule: PolicyRule, { spec, context }: Subject, settings: Settings): Finding[] {
  const ofPack = spec.managedBy === "operator" ? settings.operatorConfiguration : undefined;
  const operatorConfiguration = { ...context.operatorConfiguration, ...ofPack };
  const configured = { ...rule, check: () => rule.check(spec, { ...context, operatorConfiguration }, settings) };
  return checkRule(configured, spec, context);
}

function violationsOf(rule: PolicyRule, { subject, earlierJobs }: Sighting, settings: Settings): Violation[] {
  const violation = (about: Subject, finding: Finding, prefix = ""): Violation => ({
    resource: about.resource,
    message: prefix + describe(finding, about, rule.fix),
    isDoubtful: finding.severity !== rule.severity,
  });
  const ofJobs = earlierJobs.flatMap(({ alone, withCluster }) => {
    const reported = findingsOf(rule, alone, settings).map(({ path }) => digest(path));
    return findingsOf(rule, withCluster, settings)
      .filter(({ path }) => !reported.includes(digest(path)))
      .map((finding) => violation(withCluster, finding, `In its session job "${alone.resource.name}", `));
  });
  return [...findingsOf(rule, subject, settings).map((finding) => violation(subject, finding)), ...ofJobs];
}

/** Only a manifest can be corrected: a component's children are made from the program's own arguments. */
function remediate(rule: PolicyRule, args: ResourceValidationArgs, settings: () => Settings): object | undefined {
  const resource = isManifest(args.type) ? resourceOf(args) : undefined;
  if (!resource || exemptionFor(resource, settings())) return undefined;
  const findings = findingsOf(rule, subjectOf(resource), settings())
    // A key that is written in nested form is not where the edit expects it.
    .filter(({ path, value }) => value === undefined || valueAt(resource.props, pathInManifest(path)) !== undefined)
    .filter(({ remedy }) => remedy?.length);
  for (const { path, remedy = [] } of findings) {
    const edits = remedy.map((edit) => ({ ...edit, path: pathInManifest(edit.path) }));
    applyRemedy(args.props, pathInManifest(path), edits);
  }
  return findings.length > 0 ? args.props : undefined;
}

function policyOf(rule: PolicyRule, sightings: Sightings, isFirst: boolean): ResourceValidationPolicy {
  const schema = settingsSchemaOf(rule);
  const settingsIn = (args: ResourceValidationArgs): Settings => parseSettings(rule.id, schema, args.getConfig());
  return {
    name: rule.id,
    description: rule.reason,
    remediationSteps: rule.fix,
    configSchema: configSchemaOf(schema),
    ...(rule.severity === "warning" && { enforcementLevel: "advisory" }),
    ...(rule.hasRemedy && { remediateResource: (args) => remediate(rule, args, () => settingsIn(args)) }),
    validateResource(args, report) {
      const resource = resourceOf(args);
      if (!resource) return;
      const settings = settingsIn(args);
      const unchecked: Violation[] = isFirst ? [{ resource, message: NO_INPUTS }] : [];
      const hasInputs = Object.keys(args.props).length > 0;
      for (const violation of hasInputs ? violationsOf(rule, sightings.see(resource), settings) : unchecked) {
        const exemption = exemptionFor(violation.resource, settings);
        if (exemption) advise(report, asText(`Exempt (${exemption.reason}): ${violation.message}`));
        else if (violation.isDoubtful) advise(report, asText(violation.message));
        else report(asText(violation.message));
      }
    },
  };
}

/** One policy for each rule, named by its id, for pulumi-flink's components and for hand-written custom resources. */
export function policiesOf(rules: readonly PolicyRule[]): ResourceValidationPolicy[] {
  const sightings = new Sightings();
  return rules.map((rule, index) => policyOf(rule, sightings, index === 0));
}
