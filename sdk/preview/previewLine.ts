// What will happen to a job, as the one line that a preview shows, and back: `pulumi preview --json` carries nothing but the line.
export type Action = keyof typeof PHRASES;

export interface PreviewLine {
  action: Action;
  /** The state that it starts from, or keeps while suspended. For a session cluster, what becomes of its jobs. */
  state?: string;
  because?: string;
  dropsState: boolean;
}

/** What each action's line starts with, and what leads to its state. */
const PHRASES = {
  start: ["start", " from "],
  "create-suspended": ["be created suspended", ""],
  adopt: ["be adopted as it is, without a restart", ""],
  restart: ["restart", " from "],
  "restart-cluster": ["restart the cluster", "; "],
  rescale: ["rescale in place", ""],
  move: ["move", " from "],
  suspend: ["be suspended", ", keeping "],
  "stay-suspended": ["stay suspended", ""],
  "turn-stateless": ["turn stateless, and start empty at its next restart", ""],
  "allow-non-restored": ["drop the state of any operator that is gone at its next restart", ""],
  resume: ["resume", " from "],
} as const;

const WARNING = "STATE WILL BE DROPPED: ";
const BECAUSE = ", because ";

export function formatPreviewLine({ action, state, because, dropsState }: PreviewLine): string {
  const [phrase, beforeState] = PHRASES[action];
  const details = `${state ? beforeState + state : ""}${because ? BECAUSE + because : ""}`;
  return `${dropsState ? WARNING : ""}will ${phrase}${details}`;
}

/** Absent for any other message. */
export function parsePreviewLine(line: string): PreviewLine | undefined {
  const dropsState = line.startsWith(WARNING);
  const text = line.slice(dropsState ? WARNING.length : 0);
  const split = text.lastIndexOf(BECAUSE);
  const [what, because] = split < 0 ? [text] : [text.slice(0, split), text.slice(split + BECAUSE.length)];
  for (const action of Object.keys(PHRASES) as Action[]) {
    const [phrase, beforeState] = PHRASES[action];
    if (what === `will ${phrase}`) return { action, because, dropsState };
    const start = `will ${phrase}${beforeState}`;
    if (beforeState && what.startsWith(start)) return { action, state: what.slice(start.length), because, dropsState };
  }
  return undefined;
}
