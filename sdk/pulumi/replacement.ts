// Before Pulumi deletes a resource to replace it, it asks each dependent for a diff, with the inputs that come from
// that resource unknown. That is the only moment at which `--replace` can be refused.
import { UNKNOWN } from "../spec/marks";

/** For the resource to guard. Without this, Pulumi creates the new one first and asks nobody. */
export const ASKS_BEFORE_REPLACING = { deleteBeforeReplace: true };

/** `input` is one that is always known otherwise, and depends on the guarded resource. */
export const isAboutToReplace = (input: string | undefined): boolean => input === UNKNOWN;
