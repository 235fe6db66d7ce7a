// The methods of a dynamic provider, for a resource with these inputs and outputs.
import type { dynamic } from "@pulumi/pulumi";

export type Methods<Inputs, Outputs> = {
  diff(id: string, olds: Outputs, news: Inputs): Promise<dynamic.DiffResult>;
  create(inputs: Inputs): Promise<dynamic.CreateResult<Outputs>>;
  update(id: string, olds: Outputs, news: Inputs): Promise<dynamic.UpdateResult<Outputs>>;
};

export type Checking<Inputs> = {
  check(olds: Partial<Inputs>, news: Inputs): Promise<dynamic.CheckResult<Inputs>>;
};

export type ReadingAndDeleting<Outputs> = {
  read(id: string, props: Outputs): Promise<dynamic.ReadResult<Outputs>>;
  delete(id: string, props: Outputs): Promise<void>;
};
