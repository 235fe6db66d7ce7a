import { once } from "node:events";
import { createServer, type ServerHttp2Session } from "node:http2";
import type { AddressInfo } from "node:net";
import { eventually } from "../support/eventually";

/** Stands in for the engine's gRPC server, and loads the module as a provider that was started by it. */
async function startEngine() {
  const sessions: ServerHttp2Session[] = [];
  const server = createServer().on("session", (session) => sessions.push(session));
  await once(server.listen(0, "127.0.0.1"), "listening");
  jest.replaceProperty(process, "argv", ["node", "provider", `127.0.0.1:${(server.address() as AddressInfo).port}`]);
  jest.resetModules();
  const { whileEngineLives } = jest.requireActual("../../../sdk/pulumi/engineWatch");
  const exit = jest.spyOn(process, "exit").mockImplementation((() => undefined) as never);
  const kill = () => {
    server.close();
    for (const session of sessions) session.destroy();
  };
  return { sessions, whileEngineLives, exit, kill };
}

afterEach(() => jest.restoreAllMocks());

test("a provider outlasts a dropped connection, and ends when the engine is gone", async () => {
  const { sessions, whileEngineLives, exit, kill } = await startEngine();
  expect(await whileEngineLives(async () => "done")).toBe("done");

  sessions[0].destroy();
  await eventually(() => expect(sessions).toHaveLength(2));
  expect(await whileEngineLives(async () => "again")).toBe("again");
  expect(exit).not.toHaveBeenCalled();

  kill();
  await eventually(() => expect(exit).toHaveBeenCalledWith(1));
});

test("a call that arrives after the engine has gone does nothing", async () => {
  const { whileEngineLives, exit, kill } = await startEngine();
  const work = jest.fn();
  kill();
  void whileEngineLives(work);
  await eventually(() => expect(exit).toHaveBeenCalledWith(1));
  expect(work).not.toHaveBeenCalled();
});
