// Whether the official image can reach each place that the arguments name.
import { KEYS } from "../configuration";
import { fileArgumentsOf, isJarFetchedForFlink } from "../files";
import { PLUGINS_VARIABLE, pluginsFor, schemeOf } from "../fileSystems";
import { isOfficialImage } from "../images";
import { holdsUnknown } from "../marks";
import { entryOf } from "../options";
import { imageOf, mainContainerOf, podTemplateOf } from "../podTemplates";
import { scriptOf } from "../sqlSettings";
import { optionsIn, tokensOf } from "../sqlTokens";
import { parseList } from "../structuredValues";
import { listAt, valueAt } from "../tree";
import { isJob, ROLES, type ClusterSpec, type Configuration, type Role, type Spec } from "../types";
import { directoriesIn, targetOf } from "./directories";
import {
  atKey,
  clusterOf,
  effectiveConfiguration,
  isTrue,
  POD_TEMPLATES,
  WHOLE_CONFIGURATION,
  type Fault,
  type Rule,
  type RuleContext,
} from "./rule";

/** A place that pods read or write. It is only a warning if the job can run without. */
interface Use extends Pick<Fault, "path" | "value" | "severity"> {
  uri: string;
  roles: readonly Role[];
  /** In the job's script. */
  line?: number;
}

/** Any sign that the pods get jars, or settings that cannot be seen here. */
const MAY_ADD_JARS =
  /FLINK_(PLUGINS|LIB)_DIR|CLASSPATH|\/opt\/flink(\/?"|\/(plugins|lib))|envFrom|postStart|pod-template-file|kubernetes\.entry\.path/;

const JOB_MANAGER = ["jobManager"] as const;

function usesInConfiguration(spec: Spec, configuration: Configuration, version: string): Use[] {
  const isOwn = (key: string): boolean => spec.flinkConfiguration?.[key] !== undefined;
  const directories = directoriesIn(configuration)
    .filter(({ key }) => isOwn(key) || (spec.kind !== "sessionJob" && spec.storage))
    .map((directory): Use => {
      const severity = directory.option === KEYS.savepointDirectory ? "warning" : undefined;
      return { ...targetOf(spec, directory), uri: directory.value, roles: ROLES, severity };
    });
  const at = (option: string, roles: readonly Role[], severity?: "warning"): Use[] => {
    const entry = entryOf(configuration, option, version);
    const uris = entry && isOwn(entry.key) ? parseList(entry.value) : [];
    return uris.map((uri) => ({ ...atKey(spec, entry?.key ?? ""), uri, roles, severity }));
  };
  const hasChangelog = isTrue(entryOf(configuration, "state.backend.changelog.enabled", version)?.value);
  const isForSt = /forst/i.test(entryOf(configuration, "state.backend.type", version)?.value ?? "");
  return [
    ...directories,
    ...(hasChangelog ? at("dstl.dfs.base-path", ["taskManager"]) : []),
    ...(isForSt ? at("state.backend.forst.primary-dir", ["taskManager"]) : []),
    ...at("jobmanager.archive.fs.dir", JOB_MANAGER, "warning"),
    ...at("job-result-store.storage-path", JOB_MANAGER, "warning"),
    ...at("execution.savepoint.path", ROLES, "warning"),
    ...at("user.artifacts.artifact-list", JOB_MANAGER).filter(({ uri }) => isInFileSystem(uri)),
  ];
}

const isInFileSystem = (uri: string): boolean => !/^(local|https?):/i.test(uri);

/** The job's files that its pods fetch through one of Flink's file systems. */
function fetchedFiles(spec: Spec): Use[] {
  if (spec.kind !== "application") return [];
  // The operator hands a standalone application's jar to Java, not to Flink.
  const isFetched = spec.managedBy === "pulumi" || spec.mode === "native" || isJarFetchedForFlink(spec);
  const jar = isFetched ? [{ path: ["job", "jarURI"], value: spec.job.jarURI }] : [];
  return [...jar, ...fileArgumentsOf(spec)].flatMap(({ path, value }) =>
    typeof value === "string" && isInFileSystem(value) ? [{ path, value, uri: value, roles: JOB_MANAGER }] : [],
  );
}

/** The folders of a script's file tables, which its inserts may not use. */
function tablesOf(spec: Spec): Use[] {
  return (scriptOf(spec)?.steps ?? []).flatMap((step): Use[] => {
    const options = "key" in step ? undefined : optionsIn(tokensOf(step.text));
    const uri = options?.get("connector") === "filesystem" && options.get("path");
    return uri ? [{ path: ["job", "sql"], line: step.line, uri, roles: ROLES, severity: "warning" }] : [];
  });
}

/** Each is read once, and may have been by now. */
function statesToRestore(spec: Spec): Use[] {
  const paths =
    isJob(spec) && !spec.adopt
      ? [
          ["restore", "from"],
          ["job", "initialSavepointPath"],
        ]
      : [];
  return paths.flatMap((path) => {
    const value = valueAt(spec, path);
    return typeof value === "string" ? [{ path, value, uri: value, roles: ROLES, severity: "warning" }] : [];
  });
}

/** The plugins that a role's pods have. Absent if they may have any file system. */
function pluginsOf(
  cluster: ClusterSpec,
  role: Role,
  configuration: Configuration,
  context: RuleContext,
): string[] | undefined {
  const template = podTemplateOf(cluster, role);
  const main = mainContainerOf(template);
  const pod = [cluster.env, template, cluster.plugins];
  // Without an image, the operator's own configuration names one.
  const image = cluster.managedBy === "operator" ? cluster.image : imageOf(cluster, role);
  if (!isOfficialImage(image ?? "") || holdsUnknown(pod) || main?.command) return undefined;
  if (MAY_ADD_JARS.test(JSON.stringify([pod, configuration]))) return undefined;

  const inTemplate = listAt(main, ["env"]).findLast((variable) => valueAt(variable, ["name"]) === PLUGINS_VARIABLE);
  const jars = [
    cluster.env?.[PLUGINS_VARIABLE],
    valueAt(inTemplate, ["value"]) ?? inTemplate,
    configuration[`containerized.${role === "jobManager" ? "master" : "taskmanager"}.env.${PLUGINS_VARIABLE}`],
    /\benv=?:?\s*ENABLE_BUILT_IN_PLUGINS/.test(configuration["kubernetes.env.secretKeyRef"] ?? "") ? {} : undefined,
  ].filter((value) => value !== undefined);
  if (jars.some((value) => typeof value !== "string" || value.includes("$") || holdsUnknown(value))) return undefined;

  const addsForFiles = !context.isManifest && !JSON.stringify(cluster).includes(PLUGINS_VARIABLE);
  const isFetchedByFlink =
    cluster.kind === "application" && cluster.managedBy === "operator" && !isJarFetchedForFlink(cluster);
  const files = fetchedFiles(cluster).filter(({ path }) => addsForFiles && !(isFetchedByFlink && path[1] === "jarURI"));
  const implied = [cluster.storage?.directory ?? "", ...files.map(({ uri }) => uri)];
  return [
    ...(cluster.plugins ?? []),
    ...implied.flatMap((uri) => pluginsFor(schemeOf(uri) ?? "").slice(0, 1)),
    ...(JSON.stringify(jars).match(/(?<=flink-)[a-z\d]+-fs-[a-z]+/g) ?? []),
  ];
}

function fixFor(plugin: string, { plugins }: ClusterSpec, spec: Spec, context: RuleContext): string {
  if (context.isManifest) return `Add "flink-${plugin}-<version>.jar" to ${PLUGINS_VARIABLE} in the pod template.`;
  if (spec.kind === "sessionJob") return `Add "${plugin}" to the cluster's plugins.`;
  return plugins ? `Add "${plugin}" to plugins.` : `Add plugins: ["${plugin}"].`;
}

function fileSystemFaults(spec: Spec, cluster: ClusterSpec, context: RuleContext): Fault[] {
  const configuration = effectiveConfiguration(spec, context);
  const plugins = new Map(ROLES.map((role) => [role, pluginsOf(cluster, role, configuration, context)]));
  const uses = [
    ...usesInConfiguration(spec, configuration, cluster.flinkVersion),
    ...fetchedFiles(spec),
    ...statesToRestore(spec),
    ...tablesOf(spec),
  ];
  const faults = new Map<string, Fault>();
  for (const { uri, roles, line, ...at } of uses.sort(
    (a, b) => Number(Boolean(a.severity)) - Number(Boolean(b.severity)),
  )) {
    const scheme = schemeOf(uri);
    if (!scheme || scheme === "file" || faults.has(scheme)) continue;
    const serving = pluginsFor(scheme);
    const lacking = roles.filter((role) => plugins.get(role)?.some((plugin) => serving.includes(plugin)) === false);
    if (lacking.length === 0) continue;
    const pods = lacking.length < roles.length ? ` in the ${lacking.join()} pods` : "";
    const isMiscased = /^file$/i.test(scheme) || pluginsFor(scheme.toLowerCase()).length > 0;
    const image = `${line ? `Line ${line} names a folder, and ` : ""}Flink's image`;
    faults.set(scheme, {
      ...at,
      ...(context.isTransformed && { severity: "warning" }),
      ...(serving[0]
        ? {
            problem: `${image} has no file system for "${scheme}:" turned on${pods}.`,
            fix: fixFor(serving[0], cluster, spec, context),
          }
        : {
            problem: `${image} has no file system for "${scheme}:", and no Hadoop that could bring one.`,
            fix: isMiscased
              ? `Write "${scheme.toLowerCase()}:".`
              : "Use an image that has its jars, or mount them and set HADOOP_CLASSPATH. Or use s3:, gs:, abfs: or oss:.",
          }),
    });
  }
  return [...faults.values()];
}

export const fileSystemRules: Rule[] = [
  {
    id: "file-system-has-its-plugin",
    severity: "error",
    reason: "Flink's official image has no Hadoop, and cannot reach an object store until its plugin is turned on.",
    fix: "List it in plugins, or in a manifest set ENABLE_BUILT_IN_PLUGINS.",
    reads: [...WHOLE_CONFIGURATION, ...POD_TEMPLATES, "env", "plugins", "image"],
    check: (spec, context) => {
      const cluster = clusterOf(spec, context);
      return cluster ? fileSystemFaults(spec, cluster, context) : [];
    },
  },
];
