// Errors of Flink's that have a known meaning, wherever they show: in a log, a job's exceptions or the operator's status.
import type { Fault } from "./condition";

export const STATE_DOES_NOT_FIT = "state-does-not-fit";

export const BAD_SQL = {
  summary: "The SQL script has a mistake.",
  next: "Correct job.sql, or add the connector or function that it needs to job.dependencies.",
};

const KNOWN: (Omit<Fault, "graceMs" | "details"> & { pattern: RegExp })[] = [
  {
    code: "state-not-found",
    pattern: /Cannot find checkpoint or savepoint file|Cannot find meta data file '_metadata'/,
    summary: "The savepoint or checkpoint to start from is not there.",
    next: "Check that the pods can read that path, or name another with restore: { id, from }.",
  },
  {
    code: STATE_DOES_NOT_FIT,
    pattern: /StateMigrationException/,
    summary: "The saved state does not fit the new job.",
    next: "Give the state the type that it had before, or rename it so that it starts empty. Or revert the change.",
  },
  {
    code: STATE_DOES_NOT_FIT,
    pattern:
      /Cannot map checkpoint\/savepoint state|Max parallelism mismatch|There is no operator for the state|Failed to rollback to checkpoint/,
    summary: "The saved state does not fit the new job.",
    next: "Revert the change to carry on from that state. Or keep the operators' uid()s, or set job.allowNonRestoredState to drop the state of those that are gone.",
  },
  {
    code: "no-file-system",
    pattern: /Could not find a file system implementation/,
    summary: "Flink has no file system for one of the job's paths, such as its checkpoint directory.",
    next: "Correct the path's scheme, or add its file system to plugins.",
  },
  { code: "bad-sql", pattern: /Flink rejects ("|the script)/, ...BAD_SQL },
  {
    code: "storage",
    pattern:
      /Failed to create (checkpoint storage|directory for)|Mkdirs failed to create|Could not create the ha services|Exceeded checkpoint tolerable failure threshold/,
    summary: "Checkpoints cannot be written.",
    next: "Check the storage directory: that it exists, that the pods may write to it, and that the image has its plugin.",
  },
  // In an application's log, the faults above come wrapped in this one.
  {
    code: "main-throws",
    pattern: /The main method caused an error/,
    summary: "The job's main() threw.",
    next: "Correct the job or job.args, or revert the change.",
  },
  {
    code: "no-entry-class",
    pattern: /JAR file (does not exist|can't be read) '|Error while opening jar file '/,
    summary: "Flink cannot read the job's jar.",
    next: "Correct job.jarURI, or use an image that has the jar at that path.",
  },
  {
    code: "no-entry-class",
    pattern:
      /entry point class '.*' (was not found|could not be loaded)|Neither a 'Main-Class'|Could not load the provided entrypoint class|No JAR with manifest attribute|Could not find job JAR/,
    summary: "Flink cannot find the job's main class.",
    next: "Set job.entryClass to a class in the jar.",
  },
  {
    code: "no-job",
    pattern: /The application contains no execute\(\) calls|No jobs included in application/,
    summary: "The job's main() returned without starting a job.",
    next: "Call execute() in it.",
  },
  {
    code: "out-of-memory",
    pattern: /java\.lang\.OutOfMemoryError|reason=OOMKilled/,
    summary: "Flink ran out of memory.",
    next: "Raise resource.memory of jobManager or taskManager.",
  },
  {
    code: "too-few-slots",
    pattern: /NoResourceAvailableException/,
    summary: "The job did not get the slots it needs.",
    next: "Lower job.parallelism, or give the cluster more TaskManagers or slots.",
  },
  {
    code: "bad-configuration",
    pattern: /IllegalConfigurationException|Could not parse value '/,
    summary: "Flink rejects the configuration.",
    next: "Correct flinkConfiguration, or the memory in resource.",
  },
];

export function knownCause(text: string): Omit<Fault, "graceMs" | "details"> | undefined {
  const known = KNOWN.find(({ pattern }) => pattern.test(text));
  return known && { code: known.code, summary: known.summary, next: known.next };
}
