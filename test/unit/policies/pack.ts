// Runs a pack's policies as @pulumi/policy's server does.
import { unknownCheckingProxy, type PolicyPackArgs, type ResourceValidationPolicy } from "@pulumi/policy";
import { correctnessPack, productionPack } from "../../../policies";
import { plainCopy } from "../../../sdk/pulumi/policyProps";

type Props = Record<string, unknown>;
export type Config = Record<string, Props>;

export interface Declared {
  type: string;
  name: string;
  props: Props;
  parent?: string;
  provider?: string;
}

export interface Report {
  policy: string;
  resource: string;
  level: string;
  message: string;
}

export const component = (className: string, name: string, props: Props): Declared => ({
  type: `flink:index:${className}`,
  name,
  props,
});

export function manifest(props: Props): Declared {
  const { name } = props.metadata as { name: string };
  return { type: `kubernetes:${props.apiVersion}:${props.kind}`, name, props };
}

const custom = (kind: string, name: string, spec: Props, metadata: Props) =>
  manifest({ apiVersion: "flink.apache.org/v1beta1", kind, metadata: { name, namespace: "jobs", ...metadata }, spec });

export const MAX_PARALLELISM = { "pipeline.max-parallelism": "128" };
export const STATE = {
  ...MAX_PARALLELISM,
  "state.checkpoints.dir": "s3://bucket/checkpoints",
  "state.savepoints.dir": "s3://bucket/savepoints",
  "execution.checkpointing.interval": "1 min",
  "high-availability.type": "kubernetes",
  "high-availability.storageDir": "s3://bucket/ha",
};
export const JOB = { jarURI: "local:///opt/flink/usrlib/job.jar", parallelism: 2, upgradeMode: "savepoint" };
const SIZED = { resource: { cpu: 1, memory: "2g" } };

/** Passes both packs until `spec` changes that. */
export function deployment(spec: Props = {}, metadata: Props = {}): Declared {
  const image = { image: "registry.example.com/orders:g3f9c", flinkVersion: "v2_2" };
  const base = { ...image, serviceAccount: "flink", jobManager: SIZED, taskManager: SIZED, job: JOB };
  return custom("FlinkDeployment", "orders", { ...base, flinkConfiguration: STATE, ...spec }, metadata);
}

export const withKeys = (keys: Props, spec: Props = {}) =>
  deployment({ flinkConfiguration: { ...STATE, ...keys }, ...spec });
export const cluster = (spec: Props = {}, metadata: Props = {}) =>
  deployment({ job: undefined, ...spec }, { name: "shared", ...metadata });

export function sessionJob(job: Props = {}, spec: Props = {}): Declared {
  const whole = { ...JOB, jarURI: "https://example.com/report-1.0.jar", ...job };
  return custom("FlinkSessionJob", "report", { deploymentName: "shared", job: whole, ...spec }, {});
}

export function application(args: Props = {}): Declared {
  const base = { image: "flink:2.2.1", job: JOB, storage: { directory: "s3://bucket/flink" } };
  return component("FlinkApplication", "orders", { ...base, flinkConfiguration: MAX_PARALLELISM, ...args });
}

function argumentsFor({ type, name, props, parent, provider }: Declared, config: Props = {}) {
  return {
    type,
    name,
    urn: `urn:pulumi:dev::test::${parent ? `${parent}$` : ""}${type}::${name}`,
    props: unknownCheckingProxy(JSON.parse(JSON.stringify(props))),
    provider: provider && { urn: provider },
    getConfig: () => config,
  } as never;
}

export function run(pack: PolicyPackArgs, resources: Declared[], config: Config = {}): Report[] {
  const reports: Report[] = [];
  for (const resource of resources) {
    for (const { name, validateResource, enforcementLevel } of pack.policies as ResourceValidationPolicy[]) {
      const report = (given: string | { message: string; enforcementLevel: string }) => {
        const own = typeof given === "string" ? { message: given, enforcementLevel } : given;
        const level = own.enforcementLevel ?? pack.enforcementLevel ?? "advisory";
        reports.push({ policy: name, resource: resource.name, level, message: own.message });
      };
      (validateResource as (args: never, report: unknown) => void)(argumentsFor(resource, config[name]), report);
    }
  }
  return reports;
}

/** The resource's inputs after one policy's remediation, if it changed them. */
export function remediate(id: string, resource: Declared, config?: Props): Props | undefined {
  const policies = [...correctnessPack().policies, ...productionPack().policies] as ResourceValidationPolicy[];
  const props = policies.find(({ name }) => name === id)?.remediateResource?.(argumentsFor(resource, config));
  return plainCopy(props) as Props | undefined;
}

export const correctness = (resources: Declared | Declared[], config?: Config) =>
  run(correctnessPack(), [resources].flat(), config);
export const production = (resources: Declared | Declared[], config?: Config) =>
  run(productionPack(), [resources].flat(), config);
export const both = (resources: Declared | Declared[], config?: Config) => [
  ...correctness(resources, config),
  ...production(resources, config),
];
