// `pulumi-flink/runtime`. Pulumi's state names these exports and their methods, so none may ever be renamed or removed.
export { claimProvider as claim } from "./claimProvider";
export { jobProvider as job } from "./jobProvider";
export { rolloutProvider as rollout } from "./rolloutProvider";
export { savepointProvider as savepoint } from "./savepointProvider";
