// Runs a program under Pulumi's mocks, and returns what it registered.
import * as pulumi from "@pulumi/pulumi";
import { resolveInputs, reveal } from "../../../sdk/pulumi/inputs";
import type { FlinkComponent } from "../../../components/FlinkComponent";

export interface Registered {
  type: string;
  name: string;
  inputs: Record<string, unknown>;
  provider?: string;
}

export interface Options {
  preview?: boolean;
  /** Called for each resource before Pulumi answers. */
  onResource?: (resource: Registered) => Promise<void> | void;
}

export const APPLICATION = {
  namespace: "jobs",
  image: "flink:2.2.1",
  job: { jarURI: "local:///opt/flink/usrlib/job.jar" },
};

export const unknown = <T>() => pulumi.output(pulumi.unknown) as unknown as pulumi.Output<T>;

export async function valueOf(input: unknown): Promise<unknown> {
  return reveal((await resolveInputs(input)).value);
}

export async function run(program: () => FlinkComponent[], { preview = false, onResource }: Options = {}) {
  const resources: Registered[] = [];
  await pulumi.runtime.setMocks(
    {
      call: () => ({}),
      newResource: async ({ type, name, inputs, provider }) => {
        resources.push({ type, name, inputs, provider });
        await onResource?.({ type, name, inputs, provider });
        return { id: `${name}-id`, state: inputs };
      },
    },
    "project",
    "stack",
    preview,
  );
  const components = program();
  await Promise.all(components.map(({ restUrl }) => valueOf(restUrl)));
  // Without a wait to follow, the last children may still be on their way.
  await pulumi.runtime.waitForRPCs();
  const kindOf = ({ type }: Registered) => type.split(":").at(-1);
  return {
    resources,
    components,
    kinds: resources.map(kindOf),
    inputsOf: (kind: string, name?: string) =>
      resources.find((one) => kindOf(one) === kind && (!name || one.name === name))?.inputs,
  };
}
