// Runs before any of a job's objects change. It checks the new version, stops the old, and says what to start from.
import { previewFirstRollout, previewRollout, type PreviewedRollout } from "../sdk/lifecycle/previewRollout";
import { rollOut, type RolledOut, type Rollout } from "../sdk/lifecycle/rollout";
import { launchInFormat1, liveFromFormat1, type Launch1 } from "../sdk/record/format1";
import { refusedChange } from "../sdk/spec/changes";
import { holdsUnknown, UNKNOWN } from "../sdk/spec/marks";
import type { Clients } from "../sdk/status/clients";
import type { Checking, Methods } from "./methods";
import type { CommonProps, Operate } from "./operation";

export interface RolloutInputs extends CommonProps, Omit<Rollout, "before"> {
  trouble: string;
  /** Whether the Claim adopts what runs, which in a preview the record does not yet say. */
  isAdopted?: boolean;
}

export type RolloutOutputs = Pick<RolloutInputs, "format" | "owner" | "spec" | "transformed" | "trouble"> & {
  launch: Launch1;
  storeVolume?: string;
};

function rolledOutIn({ spec, transformed, launch, storeVolume }: RolloutOutputs): RolledOut {
  return { spec, transformed, live: liveFromFormat1(launch), storeVolume };
}

function previewOf(news: RolloutInputs, olds?: RolloutOutputs): PreviewedRollout {
  const { connection, trouble } = news;
  const hasDrift = trouble !== "" && trouble !== UNKNOWN && trouble !== olds?.trouble;
  return { ...news, hasDrift, isClusterKnown: !holdsUnknown(connection) };
}

async function roll(clients: Clients, news: RolloutInputs, olds?: RolloutOutputs): Promise<RolloutOutputs> {
  const { format, owner, spec, transformed, trouble } = news;
  const isResourceGone = news.isResourceGone && trouble !== olds?.trouble;
  const { live, storeVolume } = await rollOut(clients, { ...news, isResourceGone, before: olds && rolledOutIn(olds) });
  return { format, owner, spec, transformed, trouble, launch: launchInFormat1(live), storeVolume };
}

type RolloutProvider = Checking<RolloutInputs> & Methods<RolloutInputs, RolloutOutputs>;

export const rolloutProvider = (operate: Operate): RolloutProvider => ({
  check: (olds, news) =>
    operate(
      news,
      async (clients) => {
        // Pulumi asks no diff of a new resource.
        if (!olds.spec) await previewFirstRollout(clients, previewOf(news));
        const reason = olds.spec && refusedChange(olds.spec, news.spec);
        return reason ? { failures: [{ property: "", reason }] } : {};
      },
      { isImpatient: true },
    ),

  diff: (_id, olds, news) =>
    operate(
      news,
      async (clients) => ({ changes: await previewRollout(clients, previewOf(news, olds), rolledOutIn(olds)) }),
      { isImpatient: true },
    ),

  create: (inputs) => operate(inputs, async (clients) => ({ id: clients.newId(), outs: await roll(clients, inputs) })),

  update: (_id, olds, news) => operate(news, async (clients) => ({ outs: await roll(clients, news, olds) })),
});
