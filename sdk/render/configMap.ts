import type { V1ConfigMap } from "@kubernetes/client-node";
import { parse, stringify } from "yaml";
import { withoutUndefined } from "../spec/tree";
import type { ClusterSpec, Configuration } from "../spec/types";
import { traitsOf } from "../spec/versions";
import { escapeControls, flinkConfigurationOf } from "./flinkConfiguration";
import { metadata } from "./objects";
import { basePod } from "./pods";

export const POD_TEMPLATE_FILE = "taskmanager-pod-template.yaml";

/** To the console for kubectl, and to a file for the web UI. */
const LOG4J = `monitorInterval = 30
rootLogger.level = \${env:ROOT_LOG_LEVEL:-INFO}
rootLogger.appenderRefs = console, file
rootLogger.appenderRef.console.ref = Console
rootLogger.appenderRef.file.ref = File
appender.console.name = Console
appender.console.type = Console
appender.console.layout.type = PatternLayout
appender.console.layout.pattern = %d %-5p %c - %m%n
appender.file.name = File
appender.file.type = RollingFile
appender.file.fileName = \${sys:log.file}
appender.file.filePattern = \${sys:log.file}.%i
appender.file.layout.type = PatternLayout
appender.file.layout.pattern = %d %-5p %c - %m%n
appender.file.policies.type = SizeBasedTriggeringPolicy
appender.file.policies.size = 50MB
appender.file.strategy.type = DefaultRolloverStrategy
appender.file.strategy.max = 3
`;

/** Every value is quoted in config.yaml: unquoted, "007" would be read as 7. */
function configFile(configuration: Configuration, name: string): string {
  const entries = Object.entries(configuration).sort(([a], [b]) => (a < b ? -1 : 1));
  if (name === "flink-conf.yaml") return entries.map(([key, value]) => `${key}: ${value.trim()}\n`).join("");
  return escapeControls(
    stringify(new Map(entries), { defaultStringType: "QUOTE_SINGLE", defaultKeyType: "PLAIN", lineWidth: 0 }),
  );
}

/** Reads back what `configFile` has written. */
export function configurationIn({ data = {} }: V1ConfigMap): Configuration {
  const { "config.yaml": standard, "flink-conf.yaml": legacy = "" } = data;
  if (standard) return parse(standard, { schema: "failsafe" }) as Configuration;
  const entries = legacy.split("\n").map((line) => line.split(/: (.*)/, 2));
  return Object.fromEntries(entries.filter((entry) => entry.length === 2)) as Configuration;
}

/** Native TaskManagers mount a ConfigMap of exactly this name. */
export function configMapNameOf(clusterId: string): string {
  return `flink-config-${clusterId}`;
}

export function configFilesOf(spec: ClusterSpec): Record<string, string> {
  const name = traitsOf(spec.flinkVersion).configFile;
  return {
    [name]: configFile(flinkConfigurationOf(spec), name),
    "log4j-console.properties": LOG4J,
    ...spec.logConfiguration,
  };
}

/** Flink reads this with a YAML 1.1 parser, to which a bare "on" or "no" is not a string. */
export function podTemplateFile(pod: unknown): string {
  return escapeControls(
    stringify(pod, { version: "1.1", sortMapEntries: true, lineWidth: 0, aliasDuplicateObjects: false }),
  );
}

function taskManagerTemplate(spec: ClusterSpec): string {
  const pod = basePod(spec, "taskManager");
  return podTemplateFile(
    withoutUndefined({
      apiVersion: "v1",
      kind: "Pod",
      metadata: { ...pod.metadata, name: "template" },
      spec: pod.spec,
    }),
  );
}

export function renderConfigMap(spec: ClusterSpec): V1ConfigMap {
  return {
    apiVersion: "v1",
    kind: "ConfigMap",
    // Without Flink's `type` label: tools that clear HA data by that label would take this with it.
    metadata: metadata(spec, configMapNameOf(spec.name), { labels: { app: spec.name } }),
    data: { ...configFilesOf(spec), ...(spec.mode === "native" && { [POD_TEMPLATE_FILE]: taskManagerTemplate(spec) }) },
  };
}
