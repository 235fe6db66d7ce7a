// The last of a FlinkArtifactStore's children. It waits for the file server.
import type { StoreName } from "../sdk/artifacts/references";
import { openStore } from "../sdk/artifacts/storeServer";
import { digest } from "../sdk/spec/digest";
import { waitOptionsOf } from "../sdk/spec/wait";
import type { Clients } from "../sdk/status/clients";
import type { Methods } from "./methods";
import type { CommonProps, Operate } from "./operation";

export interface StoreInputs extends CommonProps {
  store: StoreName;
  /** Of its Deployment. */
  generation: number;
}

async function awaitServer(clients: Clients, inputs: StoreInputs): Promise<StoreInputs> {
  await openStore(clients, inputs.store, { ...waitOptionsOf({}), generation: inputs.generation });
  clients.report.progress("running");
  return inputs;
}

export const storeProvider = (operate: Operate): Methods<StoreInputs, StoreInputs> => ({
  diff: (_id, olds, news) =>
    Promise.resolve({ changes: digest([olds.store, olds.generation]) !== digest([news.store, news.generation]) }),

  create: (inputs) =>
    operate(inputs, async (clients) => ({ id: inputs.store.name, outs: await awaitServer(clients, inputs) })),

  update: (_id, _olds, news) => operate(news, async (clients) => ({ outs: await awaitServer(clients, news) })),
});
