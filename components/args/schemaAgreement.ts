// Has the compiler hold the arguments' types to the schemas that parse them. Nothing imports this file.
import type { z } from "zod";
import type { HANDLED_BY_COMPONENTS } from "../../sdk/spec/parse";
import type { SCHEMAS, STORE_SCHEMA } from "../../sdk/spec/schema";
import type { Kind } from "../../sdk/spec/types";
import type { FlinkApplicationArgs } from "../FlinkApplication";
import type { FlinkSessionClusterArgs } from "../FlinkSessionCluster";
import type { FlinkSessionJobArgs } from "../FlinkSessionJob";
import type { Drift, None } from "./drift";
import type { FlinkArtifactStoreArgs } from "./store";

type DataOf<Args> = Omit<Args, (typeof HANDLED_BY_COMPONENTS)[number]>;
type TakenFor<K extends Kind> = z.input<(typeof SCHEMAS)[K]>;

export type Agreements = [
  None<Drift<DataOf<FlinkApplicationArgs>, TakenFor<"application">>>,
  None<Drift<DataOf<FlinkSessionClusterArgs>, TakenFor<"sessionCluster">>>,
  None<Drift<DataOf<FlinkSessionJobArgs>, TakenFor<"sessionJob">>>,
  None<Drift<FlinkArtifactStoreArgs, z.input<typeof STORE_SCHEMA>>>,
];
