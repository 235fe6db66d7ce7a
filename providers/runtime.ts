// `pulumi-flink/runtime`. Pulumi's state names these exports and their methods, so none may ever be renamed or removed.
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

// Pulumi logs `${error}: ${error.stack}` for a provider's error. Ours leave both empty, and the colon says nothing.
const logError = console.error;
console.error = (...parts: unknown[]): void =>
  parts.length === 1 && parts[0] === ": " ? undefined : logError(...parts);
