// `pulumi-flink/runtime`. Pulumi's state names these exports and their methods, so none may ever be renamed or removed.
export { claimProvider as claim } from "./claimProvider";
export { jobProvider as job } from "./jobProvider";
export { rolloutProvider as rollout } from "./rolloutProvider";
export { savepointProvider as savepoint } from "./savepointProvider";

// Pulumi logs `${error}: ${error.stack}` for a provider's error. Ours leave both empty, and the colon says nothing.
const logError = console.error;
console.error = (...parts: unknown[]): void =>
  parts.length === 1 && parts[0] === ": " ? undefined : logError(...parts);
