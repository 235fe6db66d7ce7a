// Values that have their option's type, and that Flink still refuses.
import { KEYS, plainConfiguration, spellingsOf } from "../configuration";
import { isOfficialImage } from "../images";
import { nearestName } from "../shapeFindings";
import { isCluster } from "../types";
import { KNOWN_VERSIONS, traitsOf } from "../versions";
import { atKey, clusterOf, when, type Rule } from "./rule";

const ALL_STATE_BACKENDS = [...new Set(KNOWN_VERSIONS.flatMap((version) => traitsOf(version).stateBackends))];

/** Other values may be a class's name, or a vendor's, so only near misses of these are faults. */
const SHORT_NAMES = {
  "state.backend.type": ALL_STATE_BACKENDS,
  [KEYS.haType]: ["none", "kubernetes", "zookeeper"],
  "execution.checkpointing.storage": ["jobmanager", "filesystem"],
};

const FIXED_PORTS = ["jobmanager.rpc.port", "blob.server.port", "taskmanager.rpc.port"];
const SINGLE_PORTS = [...FIXED_PORTS, "rest.bind-port", "high-availability.jobmanager.port"];

export const settingRules: Rule[] = [
  {
    id: "known-backends",
    severity: "error",
    reason: "Flink fails on a state backend, checkpoint storage or kind of high availability that it does not have.",
    fix: "Use a name that this version has.",
    reads: ["flinkVersion"],
    check: (spec, context) => {
      const version = clusterOf(spec, context)?.flinkVersion;
      return Object.entries(SHORT_NAMES).flatMap(([option, names]) =>
        spellingsOf(option).flatMap((key) => {
          const value = plainConfiguration(spec)[key]?.trim().toLowerCase() ?? "";
          const nearest = value.length > 3 ? nearestName(value, names) : undefined;
          if (nearest && nearest !== value) {
            return [
              { ...atKey(spec, key), problem: "Flink has none of this name.", fix: `Did you mean "${nearest}"?` },
            ];
          }
          const available = version && names === ALL_STATE_BACKENDS ? traitsOf(version).stateBackends : names;
          // Flink takes any other value for a class's name, and its own image has none without a package.
          if (!nearest && /^[\w-]+$/.test(value) && isOfficialImage(clusterOf(spec, context)?.image ?? "")) {
            return [
              {
                ...atKey(spec, key),
                problem: "Flink has none of this name.",
                fix: `Use one of ${available.join(", ")}.`,
              },
            ];
          }
          return when(nearest && !available.includes(nearest), {
            ...atKey(spec, key),
            problem: `Flink ${version} does not have this state backend.`,
            fix: value === "forst" ? 'Use "rocksdb", or Flink 2.' : 'Use "hashmap", which reads its savepoints.',
          });
        }),
      );
    },
  },
  {
    id: "single-ports",
    severity: "error",
    reason: "Pods and Services need one port for each purpose, not a range.",
    fix: "Give one port, or remove the key.",
    reads: ["managedBy", "mode"],
    check: (spec) => {
      if (!isCluster(spec) || (spec.managedBy === "operator" && spec.mode === "standalone")) return [];
      return SINGLE_PORTS.flatMap((key) => {
        const value = plainConfiguration(spec)[key]?.trim() ?? "";
        // Flink's client replaces 0 with its default, and there is no client without the operator.
        const isOpen = value === "0" && spec.managedBy === "pulumi" && FIXED_PORTS.includes(key);
        const isRange = key !== "jobmanager.rpc.port" && /^\d+\s*[-,]/.test(value);
        return when(isOpen || isRange || Number(value) > 65_535, {
          ...atKey(spec, key),
          problem: "On Kubernetes it must be one port, from 1 to 65535.",
          fix: "Give one, or remove the key.",
        });
      });
    },
  },
];
