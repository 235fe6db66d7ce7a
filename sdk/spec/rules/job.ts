import { isReactive } from "../sizing";
import { isCluster, isJob, type ApplicationSpec } from "../types";
import { traitsOf } from "../versions";
import { usesLegacyFile } from "./configuration";
import { when, type Fault, type Rule } from "./rule";

const USER_LIBRARY = "local:///opt/flink/usrlib/";

/** These entry classes ship with Flink. */
const NEEDS_NO_JAR = /^org\.apache\.flink\./;

function applicationJarFaults({ job, managedBy, mode, flinkVersion }: ApplicationSpec): Fault[] {
  const { jarURI: value, entryClass } = job;
  if (value === undefined || managedBy === "operator") return [];
  const at = { path: ["job", "jarURI"], value };
  if (!/^[a-z][\w+.-]*:\//i.test(value)) {
    return [{ ...at, problem: "It has no scheme.", fix: `For a file in the image, write "local:///path/to/job.jar".` }];
  }
  if (traitsOf(flinkVersion).fetchesJars) return [];
  return [
    ...when(!value.startsWith("local:"), {
      ...at,
      problem: `Flink ${flinkVersion} cannot fetch an application's jar.`,
      fix: 'Put the jar in the image and write "local:///...", or use Flink 1.19 or later.',
    }),
    ...when(mode === "standalone" && value.startsWith("local:") && !entryClass && !value.startsWith(USER_LIBRARY), {
      ...at,
      problem: `In standalone mode, Flink ${flinkVersion} looks for the main class only in /opt/flink/usrlib.`,
      fix: "Set job.entryClass, or move the jar there.",
    }),
  ];
}

export const jobRules: Rule[] = [
  {
    id: "job-has-one-jar",
    severity: "error",
    reads: ["job.jar", "job.jarURI", "job.entryClass"],
    check: (spec) => {
      if (!isJob(spec)) return [];
      const { jar, jarURI, entryClass } = spec.job;
      const isPulumiSessionJob = spec.kind === "sessionJob" && spec.managedBy === "pulumi";
      const isOnClassPath =
        entryClass && (NEEDS_NO_JAR.test(entryClass) || !isCluster(spec) || spec.mode === "standalone");
      return [
        ...when(jar === undefined && jarURI === undefined && (isPulumiSessionJob || !isOnClassPath), {
          path: ["job", "jarURI"],
          problem: "The job has no jar.",
          fix:
            spec.kind === "application"
              ? `Set it, such as "${USER_LIBRARY}job.jar".`
              : "Set it to the jar's URL, or set job.jar.",
        }),
        ...when(jar && jarURI, {
          path: ["job", "jar"],
          value: jar?.path,
          problem: "job.jarURI is set too.",
          fix: "Remove one of the two.",
        }),
        ...when(jar && !jarURI && !isPulumiSessionJob, {
          path: ["job", "jar"],
          value: jar?.path,
          problem: 'A local file can be sent only to a session cluster with managedBy: "pulumi".',
          fix: "Put the jar in the image or at a URL, and set job.jarURI.",
        }),
      ];
    },
  },
  {
    id: "jar-can-be-reached",
    severity: "error",
    reads: ["flinkVersion", "job.entryClass"],
    check: (spec) => {
      if (spec.kind === "application") return applicationJarFaults(spec);
      if (spec.kind !== "sessionJob" || spec.managedBy === "operator") return [];
      const value = spec.job.jarURI;
      return when(value !== undefined && !(/^https?:\/\//.test(value) && URL.canParse(value)), {
        path: ["job", "jarURI"],
        value,
        problem: "A session job's jar is uploaded from the machine that runs Pulumi, so it needs an http(s) URL.",
        fix: "Give one, or set job.jar to a local file.",
      });
    },
  },
  {
    id: "arguments-reach-main",
    severity: "error",
    reads: ["flinkVersion"],
    check: (spec) => {
      if (spec.kind !== "application" || spec.mode !== "native" || !usesLegacyFile(spec)) return [];
      return (spec.job.args ?? []).flatMap((value, index) =>
        when(/[#\r\n]|^$/.test(value), {
          path: ["job", "args", index],
          value,
          problem:
            'Arguments reach this job through flink-conf.yaml, which cannot carry "#", a line break or an empty one.',
          fix: 'Pass it through env, or use mode: "standalone" or Flink 2.',
        }),
      );
    },
  },
  {
    id: "reactive-needs-a-standalone-application",
    severity: "error",
    reads: [],
    check: (spec) =>
      when(isCluster(spec) && isReactive(spec) && (spec.mode !== "standalone" || spec.kind !== "application"), {
        path: ["flinkConfiguration", "scheduler-mode"],
        value: spec.flinkConfiguration?.["scheduler-mode"],
        problem: "Flink runs in reactive mode only as a standalone application.",
        fix: 'Use a FlinkApplication with mode: "standalone", or remove the key.',
      }),
  },
];
