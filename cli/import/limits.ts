/** Of one input, and again once its aliases are written out. */
export const MOST_MEBIBYTES = 8;
export const MOST_BYTES = MOST_MEBIBYTES * 1024 ** 2;
/** Levels of nesting. The operator's own CRD, which charts print among the rest, has about 30. */
export const MOST_DEPTH = 100;
/** In one document, counting those that other aliases lead to. */
export const MOST_ALIASES = 1000;
/** Words, marks and runs of space in one input. Parsing takes time by these, not by bytes. */
export const MOST_TOKENS = 1_000_000;
