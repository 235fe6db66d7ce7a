// `pulumi-flink/runtime`. Pulumi's state names these exports and their methods, so none may ever be renamed or removed.
import { hideBlankErrorLines } from "../sdk/pulumi/providerErrors";
import { claimProvider } from "./claim";
import { finalizerProvider } from "./finalizer";
import { jobProvider } from "./job";
import { operateOnCluster, refusingNewerState } from "./operation";
import { rolloutProvider } from "./rollout";
import { savepointProvider } from "./savepoint";
import { storeProvider } from "./store";

export const claim = refusingNewerState(claimProvider(operateOnCluster));
export const finalizer = refusingNewerState(finalizerProvider(operateOnCluster));
export const job = refusingNewerState(jobProvider(operateOnCluster));
export const rollout = refusingNewerState(rolloutProvider(operateOnCluster));
export const savepoint = refusingNewerState(savepointProvider(operateOnCluster));
export const store = refusingNewerState(storeProvider(operateOnCluster));

hideBlankErrorLines();
