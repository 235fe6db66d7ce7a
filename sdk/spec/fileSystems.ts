// The file systems that come with Flink's image, each as a plugin that has to be turned on.
import { mainContainerOf, podTemplateOf } from "./podTemplates";
import type { ClusterSpec, Role } from "./types";

/** For each scheme, the plugins that serve it. The first is the one that is added unasked. */
const PLUGINS = new Map([
  ["s3", ["s3-fs-presto", "s3-fs-hadoop", "s3-fs-native"]],
  ["s3p", ["s3-fs-presto"]],
  ["s3a", ["s3-fs-hadoop", "s3-fs-native"]],
  ["gs", ["gs-fs-hadoop"]],
  ["oss", ["oss-fs-hadoop"]],
  ...["abfs", "abfss", "wasb", "wasbs"].map((scheme): [string, string[]] => [scheme, ["azure-fs-hadoop"]]),
]);

export const pluginsFor = (scheme: string): string[] => PLUGINS.get(scheme) ?? [];

export const schemeOf = (uri: string): string | undefined => /^([a-z][a-z\d+.-]*):\//i.exec(uri.trim())?.[1];

/** The image's entry point turns on the jars that this variable names. */
export const PLUGINS_VARIABLE = "ENABLE_BUILT_IN_PLUGINS";

/**
 * Whether the program has chosen another plugin than Presto's for s3://. Of two, Flink takes either. A choice in Flink's
 * own keys does not reach an init container, so it does not count if one has to read from S3.
 */
export function hasOtherS3Plugin(spec: ClusterSpec, role: Role, isReadByInitContainer = false): boolean {
  const { env, flinkConfiguration, plugins } = spec;
  const inTemplate = mainContainerOf(podTemplateOf(spec, role))?.env;
  const choices = [
    plugins,
    env?.[PLUGINS_VARIABLE],
    Array.isArray(inTemplate) && inTemplate.find((variable) => variable?.name === PLUGINS_VARIABLE)?.value,
    !isReadByInitContainer &&
      flinkConfiguration?.[`containerized.${role === "jobManager" ? "master" : "taskmanager"}.env.${PLUGINS_VARIABLE}`],
  ];
  return /s3-fs-(hadoop|native)/.test(JSON.stringify(choices));
}
