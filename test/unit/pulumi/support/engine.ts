// Stands in for Pulumi's Go engine: its Log service and its resource monitor, with Pulumi's own messages, on loopback.
import { promisify } from "node:util";
import * as grpc from "@grpc/grpc-js";
import { EngineService } from "@pulumi/pulumi/proto/engine_grpc_pb";
import { LogSeverity, type LogRequest } from "@pulumi/pulumi/proto/engine_pb";
import { ResourceMonitorService } from "@pulumi/pulumi/proto/resource_grpc_pb";
import {
  RegisterResourceResponse,
  SupportsFeatureResponse,
  type RegisterResourceRequest,
} from "@pulumi/pulumi/proto/resource_pb";
import { Empty } from "google-protobuf/google/protobuf/empty_pb";

export const urnFor = (type: string, name: string) => `urn:pulumi:stack::project::${type}::${name}`;

const severityOf = (request: LogRequest) =>
  Object.keys(LogSeverity).find((name) => LogSeverity[name] === request.getSeverity());

export async function startEngine() {
  const logs: { severity?: string; urn: string; message: string; isEphemeral: boolean }[] = [];
  const registrations: RegisterResourceRequest[] = [];
  const acknowledge = (_, reply) => reply(null, new Empty());

  const server = new grpc.Server();
  server.addService(EngineService, {
    log({ request }, reply) {
      const severity = severityOf(request);
      const [urn, message, isEphemeral] = [request.getUrn(), request.getMessage(), request.getEphemeral()];
      if (severity !== "DEBUG") logs.push({ severity, urn, message, isEphemeral });
      reply(null, new Empty());
    },
  });
  server.addService(ResourceMonitorService, {
    supportsFeature: (_, reply) => reply(null, new SupportsFeatureResponse().setHassupport(true)),
    registerResource({ request }, reply) {
      registrations.push(request);
      const urn = urnFor(request.getType(), request.getName());
      reply(null, new RegisterResourceResponse().setUrn(urn).setId("id").setObject(request.getObject()));
    },
    registerResourceOutputs: acknowledge,
    signalAndWaitForShutdown: acknowledge,
  });

  const port = await promisify(server.bindAsync.bind(server))("127.0.0.1:0", grpc.ServerCredentials.createInsecure());
  return { address: `127.0.0.1:${port}`, logs, registrations, kill: () => server.forceShutdown() };
}
