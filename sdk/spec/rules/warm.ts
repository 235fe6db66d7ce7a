import { mainContainerOf, podTemplateOf } from "../podTemplates";
import { listAt, valueAt } from "../tree";
import { isJob, type ApplicationSpec, type JobSpec } from "../types";
import { ADDED_TO_NAME, JOB_MANAGER_OPTIONS_KEY } from "../warm";
import { LONGEST_NAME } from "./names";
import { when, type Fault, type Rule } from "./rule";
import { READS } from "./templates";

const AT = { path: ["upgrade", "strategy"], value: "warm" };
/** Flink's start scripts take it in place of the key. */
const OPTIONS_VARIABLE = "FLINK_ENV_JAVA_OPTS_JM";

function setsOptionsVariable(spec: ApplicationSpec): boolean {
  const inTemplate = listAt(mainContainerOf(podTemplateOf(spec, "jobManager")), ["env"]);
  return (
    spec.env?.[OPTIONS_VARIABLE] !== undefined ||
    spec.flinkConfiguration?.[`containerized.master.env.${OPTIONS_VARIABLE}`] !== undefined ||
    inTemplate.some((variable) => valueAt(variable, ["name"]) === OPTIONS_VARIABLE)
  );
}

function faultsOf(spec: JobSpec): Fault[] {
  if (spec.kind === "sessionJob") {
    const problem =
      "A session job has no cluster of its own to start first, and is down for only about a second anyway.";
    return [{ ...AT, problem, fix: "Remove it." }];
  }
  if (spec.managedBy === "operator") {
    const problem = "The operator starts the new cluster only after it has removed the old one.";
    return [{ ...AT, problem, fix: 'Remove it, or set managedBy: "pulumi".' }];
  }
  const longest = LONGEST_NAME - ADDED_TO_NAME;
  return [
    ...when(spec.name.length > longest, {
      ...AT,
      problem: `The new cluster's id is the name and ${ADDED_TO_NAME} more characters, and Flink allows ${LONGEST_NAME} in all.`,
      fix: `Set a name of at most ${longest} characters, or remove the strategy.`,
    }),
    ...when(setsOptionsVariable(spec), {
      ...AT,
      problem: `The variable ${OPTIONS_VARIABLE} would hide the option that holds the new job until the old one has stopped.`,
      fix: `Move its value to "${JOB_MANAGER_OPTIONS_KEY}" in flinkConfiguration.`,
    }),
  ];
}

export const warmRules: Rule[] = [
  {
    id: "warm-upgrade-can-work",
    severity: "error",
    reason:
      "A warm upgrade starts a second cluster under a longer id, and holds its job with an option of the JobManager's JVM.",
    fix: "Follow the message, or remove upgrade.strategy.",
    reads: [...READS, "upgrade", "managedBy", "name", "env"],
    check: (spec) => (isJob(spec) && spec.upgrade?.strategy === "warm" ? faultsOf(spec) : []),
  },
];
