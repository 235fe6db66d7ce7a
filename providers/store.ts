// The last of a FlinkArtifactStore's children. It waits for the file server.
import type { dynamic } from "@pulumi/pulumi";
import { digest } from "../sdk/spec/digest";
import { waitOptionsOf } from "../sdk/spec/wait";
import { operate, type CommonProps } from "./operation";
import { openStore, type StoreName } from "../sdk/artifacts/storeServer";

export interface StoreInputs extends CommonProps {
  store: StoreName;
  /** Of its Deployment. */
  generation: number;
}

function awaitServer(inputs: StoreInputs): Promise<{ outs: StoreInputs }> {
  return operate(inputs, async (world) => {
    await openStore(world, inputs.store, { ...waitOptionsOf({}), generation: inputs.generation });
    world.report.progress("running");
    return { outs: inputs };
  });
}

export const storeProvider = {
  diff: (_id: string, olds: StoreInputs, news: StoreInputs): Promise<dynamic.DiffResult> =>
    Promise.resolve({ changes: digest([olds.store, olds.generation]) !== digest([news.store, news.generation]) }),

  create: async (inputs: StoreInputs): Promise<dynamic.CreateResult<StoreInputs>> => ({
    id: inputs.store.name,
    ...(await awaitServer(inputs)),
  }),

  update: (_id: string, _olds: StoreInputs, news: StoreInputs): Promise<dynamic.UpdateResult<StoreInputs>> =>
    awaitServer(news),
};
