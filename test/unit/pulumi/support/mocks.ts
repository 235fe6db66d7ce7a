// Pulumi's mocks, and the requests that they are sent, of which a mock itself sees only a part.
import * as pulumi from "@pulumi/pulumi";
import { Result, type RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";

export class Thing extends pulumi.CustomResource {
  declare readonly value: pulumi.Output<string>;

  constructor(name: string, props: pulumi.Inputs = {}, options?: pulumi.CustomResourceOptions) {
    super("test:index:Thing", name, props, options);
  }
}

interface Options {
  preview?: boolean;
  /** The name of a resource that fails, as the engine reports it under --continue-on-error. */
  failing?: string;
  /** The engine answers when this has resolved. */
  onResource?: (name: string) => unknown;
}

export async function mockEngine({ preview = false, failing, onResource }: Options = {}) {
  const newResource = async ({ name, inputs }) => {
    await onResource?.(name);
    return { id: `${name}-id`, state: inputs };
  };
  await pulumi.runtime.setMocks({ call: () => ({}), newResource }, "project", "stack", preview);

  const requests: RegisterResourceRequest[] = [];
  const monitor = pulumi.runtime.getMonitor();
  const register = monitor.registerResource.bind(monitor);
  monitor.registerResource = (request, reply) => {
    requests.push(request);
    const fails = request.getName() === failing;
    register(request, (error, response) => reply(error, fails ? response.setId("").setResult(Result.FAIL) : response));
  };

  return {
    async requestOf(resource: pulumi.Resource) {
      const name = (await valueOf(resource.urn)).split("::").at(-1);
      return requests.findLast((request) => request.getName() === name)!;
    },
  };
}

/** Through the documented way alone. */
export const valueOf = <T>(output: pulumi.Output<T>) => new Promise<T>((resolve) => output.apply(resolve));
