// What the warm strategy asks of an application's settings.

/** The JobManager gets the agent that holds its job through this key. */
export const JOB_MANAGER_OPTIONS_KEY = "env.java.opts.jobmanager";

const SUFFIX_LENGTH = 6;

export function warmClusterIdOf(name: string, launchId: string): string {
  return `${name}-${launchId.slice(0, SUFFIX_LENGTH)}`;
}

export const ADDED_TO_NAME = SUFFIX_LENGTH + 1;
