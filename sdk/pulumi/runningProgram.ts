import * as pulumi from "@pulumi/pulumi";

/** Under Pulumi's mocks there may be no root resource. */
const WITHOUT_STACK = {};

/** Tells apart the programs that the Automation API runs in one process. Each has a root resource of its own. */
export function keyOfRunningProgram(): object {
  return pulumi.runtime.getStackResource() ?? WITHOUT_STACK;
}
