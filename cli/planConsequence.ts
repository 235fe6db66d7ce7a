import type { Action, PreviewLine } from "../sdk/preview/previewLine";

/** What a preview does to one job or cluster. */
export interface Consequence extends Omit<PreviewLine, "action"> {
  action: Action | "stop" | "abandon";
}
