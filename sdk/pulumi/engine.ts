// The dynamic provider's line to Pulumi's engine. Pulumi gives such providers no way to log against a resource, so this
// calls the engine's own Log service, whose address is the process's argument.
import type { LogRequest } from "@pulumi/pulumi/proto/engine_pb";
import type { EngineClient } from "@pulumi/pulumi/proto/engine_grpc_pb";
import type { Redact } from "../spec/redact";
import { escapeColours } from "./colours";
import { engineAddress } from "./engineAddress";
import { fromPulumi } from "./packages";

interface Engine {
  client: EngineClient;
  messages: typeof import("@pulumi/pulumi/proto/engine_pb");
}

let engine: Engine | undefined;

function connect(): Engine | undefined {
  const address = engineAddress();
  if (!address) return undefined;
  type Grpc = { credentials: { createInsecure(): ConstructorParameters<typeof EngineClient>[1] } };
  const grpc = fromPulumi<Grpc>("@grpc/grpc-js");
  const service = fromPulumi<{ EngineClient: typeof EngineClient }>("./proto/engine_grpc_pb");
  return {
    client: new service.EngineClient(address, grpc.credentials.createInsecure()),
    messages: fromPulumi<Engine["messages"]>("./proto/engine_pb"),
  };
}

type Severity = "INFO" | "WARNING";

function log(urn: string, severity: Severity, message: string, isEphemeral: boolean): Promise<void> {
  engine ??= connect();
  if (!engine) return Promise.resolve(isEphemeral ? undefined : console.error(message));
  const { client, messages } = engine;
  const request: LogRequest = new messages.LogRequest();
  request.setSeverity(messages.LogSeverity[severity]).setMessage(message).setUrn(urn).setEphemeral(isEphemeral);
  return new Promise((resolve) => client.log(request, () => resolve()));
}

export interface EngineReporter {
  /** Replaces the last such line. */
  progress(message: string): void;
  info(message: string): void;
  warn(message: string): void;
  /** Resolves when the engine has everything that was reported. */
  flush(): Promise<void>;
}

/** Reports on the line of the component with this URN. */
export function reporterFor(urn: string, redact: Redact): EngineReporter {
  let sent = Promise.resolve();
  let lastProgress = "";
  const send = (severity: Severity, message: string, isEphemeral: boolean): void => {
    const text = escapeColours(redact(message));
    sent = sent.then(() => log(urn, severity, text, isEphemeral)).catch(() => undefined);
  };
  return {
    progress(message) {
      if (message !== lastProgress) send("INFO", message, true);
      lastProgress = message;
    },
    info: (message) => send("INFO", message, false),
    warn: (message) => send("WARNING", message, false),
    flush: () => sent,
  };
}
