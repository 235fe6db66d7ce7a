// `pulumi-flink/runtime`. Pulumi's state names these exports and their methods, so none may ever be renamed or removed.
import { hideBlankErrorLines } from "../sdk/pulumi/providerErrors";
import { claimProvider } from "./claim";
import { jobProvider } from "./job";
import { refusingNewerState } from "./operation";
import { rolloutProvider } from "./rollout";
import { savepointProvider } from "./savepoint";
import { storeProvider } from "./store";

export const claim = refusingNewerState(claimProvider);
export const job = refusingNewerState(jobProvider);
export const rollout = refusingNewerState(rolloutProvider);
export const savepoint = refusingNewerState(savepointProvider);
export const store = refusingNewerState(storeProvider);

hideBlankErrorLines();
