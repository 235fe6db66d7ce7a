// Finds out what Pulumi's `transforms` and `transformations` options will make of a resource, before it is registered.
// The engine applies a resource's own transforms, then its parents', and last the stack's, and shows the result to nobody
// else. So this sends it a trial registration, which a last transform of the stack reads and then fails.
import * as pulumi from "@pulumi/pulumi";
import { RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";
import { withoutUndefined } from "../spec/tree";
import { resolveInputs } from "./inputs";
import { structOf } from "./protobuf";
import { urnOf } from "./registration";
import { runtimeState } from "./runtimeState";
import { transformationsOf } from "./transformations";
import { keyOfTrial, runtime, trialsOfProgram } from "./trialReader";
import { userError } from "./userError";

export interface Trial {
  Class: { prototype: unknown };
  type: string;
  name: string;
  props: object;
  options: Pick<pulumi.CustomResourceOptions, "transforms" | "transformations"> & { parent: pulumi.Resource };
}

/** The engine refuses this after the transforms, so a trial makes no resource even if nothing has read it. */
const NO_VERSION = "trial";

/** A program's transforms are known in its own process, but a plugin cannot tell whether its caller has any. */
function mayHaveTransforms({ transforms }: Trial["options"]): boolean {
  const { callbacks, settings } = runtimeState();
  const hasEngine = (settings.options.monitorAddr ?? "mock") !== "mock";
  return hasEngine && Boolean(callbacks ?? transforms ?? !pulumi.runtime.getStackResource());
}

async function afterTransforms({ type, name, props, options }: Trial): Promise<unknown> {
  const [trials, parent] = [await trialsOfProgram(), await urnOf(options.parent)];
  const own = await Promise.all((options.transforms ?? []).map((one) => runtime.getCallbacks().registerTransform(one)));
  const request = new RegisterResourceRequest().setType(type).setName(name).setParent(parent).setCustom(true);
  request.setVersion(NO_VERSION).setTransformsList(own).setObject(structOf(props));

  let transformed: unknown;
  const key = keyOfTrial(type, name, parent);
  trials.set(key, (found) => (transformed = found));
  const error = await new Promise<Error | null>((resolve) => runtime.getMonitor().registerResource(request, resolve));
  trials.delete(key);
  if (transformed) return transformed;
  const cause = error?.message.replace(/^.*?desc = /, "");
  throw userError(options.parent, `A transform of ${type} "${name}" has failed: ${cause}`);
}

/** Node's older option, which runs in the program itself. */
function afterTransformations({ Class, type, name, props, options }: Trial): unknown {
  const all = transformationsOf(options);
  if (all.length === 0) return undefined;
  // A callback may choose its resources with `instanceof` or `isInstance`, and may collect them.
  const marks = { __pulumiType: type, __pulumiResource: true, __pulumiCustomResource: true };
  const resource = Object.assign(Object.create(Class.prototype as object) as pulumi.Resource, marks, {
    urn: pulumi.createUrn(name, type, options.parent),
    id: pulumi.output(""),
  });
  return all.reduce<pulumi.Inputs>(
    (given, change) => change({ resource, type, name, props: given, opts: { ...options } })?.props ?? given,
    withoutUndefined(props),
  );
}

/** As plain data, with UNKNOWN and SecretValue. Absent if there is no transform. The parent must have been registered. */
export async function transformedInputsOf(trial: Trial): Promise<unknown> {
  const changed = afterTransformations(trial);
  const { value } = await resolveInputs(changed);
  if (!mayHaveTransforms(trial.options)) return value;
  return (await resolveInputs(await afterTransforms({ ...trial, props: withoutUndefined(value ?? trial.props) })))
    .value;
}
