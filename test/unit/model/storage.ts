// The state directory, and the versions of the job that read and write it.

/** What each version of the job does. The names are its image's tag, or its entry class. */
export const VERSIONS = {
  good: "runs, and reads the state of every version but poisons",
  better: "is as good",
  unpullable: "fails the check that comes before the stop",
  neverStarts: "passes the check, and ends before it has submitted a job",
  crashLoops: "restores its state, and then throws on every record",
  misfit: "reads only state that it wrote itself",
  poisons: "takes a checkpoint that only it can read, and then throws on every record",
};

export type Version = keyof typeof VERSIONS;

export interface Snapshot {
  /** Flink numbers on from the snapshot that a job was restored from. */
  id: number;
  path: string;
  writer: Version;
  isSavepoint: boolean;
}

export function canRead(version: Version, { writer }: Snapshot): boolean {
  return version === writer || (version !== "misfit" && writer !== "poisons");
}

export type Storage = Map<string, Snapshot>;
