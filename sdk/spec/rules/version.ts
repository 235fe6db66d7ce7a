import { isCluster, type Parsed } from "../types";
import {
  compareVersions,
  KNOWN_VERSIONS,
  NEWEST_VERSION,
  OLDEST_VERSION,
  parseVersion,
  versionOfImage,
} from "../versions";
import { when, type Rule } from "./rule";

export const versionRules: Rule[] = [
  {
    id: "supported-flink-version",
    severity: "error",
    reads: ["flinkVersion"],
    check: (spec, { given }) => {
      if (!isCluster(spec)) return [];
      const value = (given as Parsed<"application">).flinkVersion;
      const path = ["flinkVersion"];
      const fix = `Set it to the version of Flink in the image, such as "1.20" or "2.2".`;
      if (value === undefined && !versionOfImage(spec.image ?? "")) {
        return [
          {
            path,
            problem: 'It is required, unless the image is named "flink" and its tag starts with the version.',
            fix,
          },
        ];
      }
      if (value !== undefined && !parseVersion(value))
        return [{ path, value, problem: "It is not a Flink version.", fix }];
      // The operator knows older versions itself.
      const oldest = spec.managedBy === "operator" ? "1.15" : OLDEST_VERSION;
      return when(compareVersions(spec.flinkVersion, oldest) < 0, {
        path,
        value: value ?? spec.flinkVersion,
        problem: `The oldest version that works with managedBy: "${spec.managedBy}" is ${oldest}.`,
        fix: "Use a newer Flink.",
      });
    },
  },
  {
    id: "known-flink-version",
    severity: "warning",
    reads: ["flinkVersion"],
    check: (spec) => {
      if (!isCluster(spec) || compareVersions(spec.flinkVersion, OLDEST_VERSION) < 0) return [];
      const treatedAs = KNOWN_VERSIONS.findLast((known) => compareVersions(known, spec.flinkVersion) <= 0);
      return when(treatedAs !== spec.flinkVersion, {
        path: ["flinkVersion"],
        value: spec.flinkVersion,
        problem: `This library knows Flink ${OLDEST_VERSION} to ${NEWEST_VERSION}, and treats this version as ${treatedAs}.`,
        fix: "Check for a newer pulumi-flink.",
      });
    },
  },
];
