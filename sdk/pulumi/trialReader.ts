// The stack's last transform, which reads the trial registrations of `transformedInputs.ts` and fails them.
import type * as pulumi from "@pulumi/pulumi";
import type { Callback } from "@pulumi/pulumi/proto/callback_pb";
import type { RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";
import * as settings from "@pulumi/pulumi/runtime/settings";
import { fieldsIn, messageWith } from "./protobuf";
import { urnOf } from "./registration";
import { keyOfRunningProgram } from "./runningProgram";

type Done = (error: Error | null) => void;
type Handler = (request: Uint8Array) => Promise<{ serializeBinary(): Uint8Array }>;

export const runtime = settings as unknown as {
  getMonitor(): {
    registerResource(request: RegisterResourceRequest, done: Done): void;
    registerStackTransform(callback: Callback, done: Done): void;
  };
  getCallbacks(): {
    registerTransform(transform: pulumi.ResourceTransform): Promise<Callback>;
    awaitStackRegistrations(): Promise<void>;
    _callbacks: Map<string, Handler>;
  };
};

/** The numbers of a TransformRequest's fields. */
const [TYPE, NAME, PARENT, PROPERTIES, OPTIONS] = [1, 2, 4, 5, 6];

export const keyOfTrial = (type: string, name: string, parent: string): string => JSON.stringify([type, name, parent]);

/** The trials under way, each with what takes its result. */
export type Trials = Map<string, (props: unknown) => void>;

/** Every resource of the stack passes through here, and only a trial is this library's to decode. */
function unlessOtherResource(trials: Trials, handle: Handler): Handler {
  return (request) => {
    const [properties, options, ...texts] = fieldsIn(request, [PROPERTIES, OPTIONS, TYPE, NAME, PARENT]);
    const [type = "", name = "", parent = ""] = texts.map((bytes) => Buffer.from(bytes ?? []).toString());
    if (trials.has(keyOfTrial(type, name, parent))) return handle(request);
    return Promise.resolve({ serializeBinary: () => messageWith([properties, options]) });
  };
}

async function register(): Promise<Trials> {
  const [trials, callbacks] = [new Map() as Trials, runtime.getCallbacks()];
  const callback = await callbacks.registerTransform(async ({ type, name, props, opts: { parent } }) => {
    trials.get(keyOfTrial(type, name, parent ? await urnOf(parent) : ""))?.(props);
    throw new Error("This was only a trial.");
  });
  const token = callback.getToken();
  callbacks._callbacks.set(token, unlessOtherResource(trials, callbacks._callbacks.get(token) as Handler));
  await callbacks.awaitStackRegistrations();
  const error = await new Promise<Error | null>((done) => runtime.getMonitor().registerStackTransform(callback, done));
  if (error) throw error;
  return trials;
}

const readers = new WeakMap<object, Promise<Trials>>();

/** Registers the transform, once for each program. */
export function trialsOfProgram(): Promise<Trials> {
  const trials = readers.get(keyOfRunningProgram()) ?? register();
  readers.set(keyOfRunningProgram(), trials);
  return trials;
}
