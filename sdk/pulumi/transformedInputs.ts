// Finds out what Pulumi's `transforms` and `transformations` options will make of a resource, before it is registered.
// The engine applies a resource's own transforms, then its parents', and last the stack's, and shows the result to nobody
// else. So this sends it a trial registration, which a last transform of the stack reads and then fails.
import * as pulumi from "@pulumi/pulumi";
import { RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";
import type { Callback } from "@pulumi/pulumi/proto/callback_pb";
import * as settings from "@pulumi/pulumi/runtime/settings";
import { createRequire } from "node:module";
import { valueAt, withoutUndefined } from "../spec/tree";
import { resolveInputs } from "./inputs";
import { urnOf } from "./registration";
import { keyOfRunningProgram } from "./runningProgram";
import { runtimeState } from "./runtimeState";
import { userError } from "./userError";

export interface Trial {
  Class: { prototype: unknown };
  type: string;
  name: string;
  props: object;
  options: Pick<pulumi.CustomResourceOptions, "transforms" | "transformations"> & { parent: pulumi.Resource };
}

interface Runtime {
  getMonitor(): { registerResource(request: RegisterResourceRequest, done: (error: Error | null) => void): void };
  getCallbacks(): { registerTransform(transform: pulumi.ResourceTransform): Promise<Callback> };
}
const runtime = settings as unknown as Runtime;

/** The engine refuses this after the transforms, so a trial makes no resource even if nothing has read it. */
const NO_VERSION = "trial";

interface Reader {
  isRegistered: Promise<void>;
  /** By type and name, and then by the parent's URN. */
  trials: Map<string, Map<string, (props: unknown) => void>>;
}
const readers = new WeakMap<object, Reader>();

function readerOfProgram(): Reader {
  const known = readers.get(keyOfRunningProgram());
  if (known) return known;
  const trials: Reader["trials"] = new Map();
  pulumi.runtime.registerResourceTransform(async ({ type, name, props, opts }) => {
    const namesakes = trials.get(`${type} ${name}`);
    const read = opts.parent && namesakes?.get(await urnOf(opts.parent));
    if (!read) return undefined;
    read(props);
    throw new Error("This was only a trial.");
  });
  const reader = { trials, isRegistered: runtimeState().callbacks?.awaitStackRegistrations() ?? Promise.resolve() };
  readers.set(keyOfRunningProgram(), reader);
  return reader;
}

/** A program's transforms are known in its own process, but a plugin cannot tell whether its caller has any. */
function mayHaveTransforms({ transforms }: Trial["options"]): boolean {
  const { callbacks, settings } = runtimeState();
  const hasEngine = (settings.options.monitorAddr ?? "mock") !== "mock";
  return hasEngine && Boolean(callbacks ?? transforms ?? !pulumi.runtime.getStackResource());
}

function structOf(props: object): ReturnType<RegisterResourceRequest["getObject"]> {
  // From Pulumi's own folder, where its protobuf library is found under any package manager.
  const load = createRequire(require.resolve("@pulumi/pulumi"));
  const { Struct } = load("google-protobuf/google/protobuf/struct_pb") as {
    Struct: { fromJavaScript(value: object): ReturnType<RegisterResourceRequest["getObject"]> };
  };
  return Struct.fromJavaScript(props);
}

async function afterTransforms({ type, name, props, options }: Trial): Promise<unknown> {
  const { trials, isRegistered } = readerOfProgram();
  const [parent, key] = [await urnOf(options.parent), `${type} ${name}`];
  const own = await Promise.all((options.transforms ?? []).map((one) => runtime.getCallbacks().registerTransform(one)));
  const request = new RegisterResourceRequest().setType(type).setName(name).setParent(parent).setCustom(true);
  request.setVersion(NO_VERSION).setTransformsList(own).setObject(structOf(props));
  await isRegistered;

  let transformed: unknown;
  const namesakes = trials.get(key) ?? new Map<string, (props: unknown) => void>();
  trials.set(
    key,
    namesakes.set(parent, (found) => (transformed = found)),
  );
  const error = await new Promise<Error | null>((resolve) => runtime.getMonitor().registerResource(request, resolve));
  namesakes.delete(parent);
  if (transformed) return transformed;
  const cause = error?.message.replace(/^.*?desc = /, "");
  throw userError(options.parent, `A transform of ${type} "${name}" has failed: ${cause}`);
}

/** Node's older option, which runs in the program itself. */
function afterTransformations({ Class, type, name, props, options }: Trial): unknown {
  const { parent, transformations = [] } = options;
  const inherited = (valueAt(parent, ["__transformations"]) ?? []) as pulumi.ResourceTransformation[];
  const all = [...transformations, ...inherited];
  if (all.length === 0) return undefined;
  // A callback may choose its resources with `instanceof` or `isInstance`.
  const marks = { __pulumiType: type, __pulumiResource: true, __pulumiCustomResource: true };
  const resource = Object.assign(Object.create(Class.prototype as object) as pulumi.Resource, marks);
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
