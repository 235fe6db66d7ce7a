// What this library's own arguments add to the user's pod template, under both managers.
import type { V1Container, V1EnvVar, V1PodSpec, V1PodTemplateSpec } from "@kubernetes/client-node";
import { STORAGE_MOUNT_PATH } from "../spec/configuration";
import { hasOtherS3Plugin, pluginsFor } from "../spec/fileSystems";
import { METRICS_PORT_NAME, prometheusOf } from "../spec/metrics";
import { imageOf, MAIN_CONTAINER, mainContainerOf } from "../spec/podTemplates";
import { unlessEmpty } from "../spec/tree";
import type { ClusterSpec, Role, Setting } from "../spec/types";
import type { Additions, Helper } from "./additions";
import { withWorkerPool } from "./beam";
import { fileAdditions } from "./jobFiles";
import { CONFIG_DIRECTORY, CONFIG_VOLUME, literal, SECRETS_CONTAINER } from "./objects";
import { contextForClaim } from "./podSecurity";
import { programOf } from "./program";
import { resourcesOf } from "./resources";
import { onNodeOfClaim } from "./sameNode";
import { awaitingProxy } from "./serviceMesh";

const joined = <T>(a: T[] = [], b: T[] = []): T[] | undefined => unlessEmpty([...a, ...b]);

/** The template with its main container changed, or added if it has none. */
export function withMainContainer(
  template: V1PodTemplateSpec,
  change: (main: V1Container) => V1Container,
): V1PodTemplateSpec {
  const given = template.spec?.containers ?? [];
  const containers = mainContainerOf(template) ? given : [{ name: MAIN_CONTAINER }, ...given];
  const spec = {
    ...template.spec,
    containers: containers.map((one) => (one.name === MAIN_CONTAINER ? change(one) : one)),
  };
  return { ...template, spec };
}

export function withPodSpec(template: V1PodTemplateSpec, fields: Partial<V1PodSpec>): V1PodTemplateSpec {
  return { ...template, spec: { containers: [], ...template.spec, ...fields } };
}

export function add(template: V1PodTemplateSpec, additions: Additions): V1PodTemplateSpec {
  const isReplaced = ({ name }: V1EnvVar): boolean =>
    additions.env?.some((variable) => variable.name === name) ?? false;
  const withMain = withMainContainer(template, (main) => ({
    ...main,
    // Added variables come first, so that the template's own can refer to them.
    env: joined(
      additions.env,
      main.env?.filter((variable) => !isReplaced(variable)),
    ),
    volumeMounts: joined(main.volumeMounts, additions.volumeMounts),
  }));
  return withPodSpec(withMain, {
    volumes: joined(template.spec?.volumes, additions.volumes),
    initContainers: joined(template.spec?.initContainers, additions.initContainers),
  });
}

function variable(name: string, setting: Setting): V1EnvVar {
  return typeof setting === "string" ? { name, value: literal(setting) } : { name, valueFrom: setting };
}

// A plugin marked "?" is only implied: the image may bring its own for that scheme, which must then not get a rival.
// Flink refuses a plugin folder without a jar, hence the empty one.
const COPY_PLUGINS = `set -e
for wanted; do
  plugin=\${wanted%\\?}
  mkdir -p "/flink-plugins/$plugin"
  opt=opt
  if [ "$wanted" = 's3-fs-presto?' ] && compgen -G '/opt/flink/plugins/*/flink-s3-fs-*.jar' >/dev/null; then opt=none; fi
  for jar in /opt/flink/{$opt,plugins/*}/flink-"$plugin"-[0-9]*.jar; do
    if [ -e "$jar" ]; then cp "$jar" "/flink-plugins/$plugin"; continue 2; fi
  done
  [ "$wanted" != "$plugin" ] || { echo "The image has no /opt/flink/opt/flink-$plugin-<version>.jar." >&2; exit 1; }
  { printf 'PK\\5\\6'; head -c 18 /dev/zero; } >"/flink-plugins/$plugin/none.jar"
done`;

// Secrets go into a copy of the configuration file, in memory. As arguments, Flink would write them into pod specs.
const ADD_SECRETS = `set -e
cp -L ${CONFIG_DIRECTORY}/* /flink-conf
index=0
for key; do
  name=SECRET_$((index++))
  [ -n "\${!name+set}" ] || continue
  value=\${!name}
  if [ -e /flink-conf/flink-conf.yaml ]; then
    value=\${value%$'\\n'}
    case $value in *'#'* | *$'\\n'*) echo "flink-conf.yaml cannot carry the # or line break in $key." >&2; exit 1 ;; esac
    printf '\\n%s: %s\\n' "$key" "$value" >>/flink-conf/flink-conf.yaml
  else
    value=\${value//'\\'/'\\\\'}; value=\${value//'"'/'\\"'}; value=\${value//$'\\n'/'\\n'}; value=\${value//$'\\r'/'\\r'}
    printf '\\n%s: "%s"\\n' "$key" "$value" >>/flink-conf/config.yaml
  fi
done`;

/** Those of the job's files. A spec that may be a pasted manifest, or that turns on its own plugins, is left alone. */
function fetchedUris(spec: ClusterSpec, template: V1PodTemplateSpec): string[] {
  if (spec.kind !== "application" || JSON.stringify([spec, template]).includes("ENABLE_BUILT_IN_PLUGINS")) return [];
  const { jarURI, downloads = [] } = programOf(spec);
  return [...downloads.map(({ uri }) => uri), ...(jarURI && spec.managedBy === "pulumi" ? [jarURI] : [])];
}

function pluginAdditions(spec: ClusterSpec, role: Role, template: V1PodTemplateSpec, helper: Helper): Additions[] {
  const listed = [...new Set(spec.plugins)];
  const schemes = [spec.storage?.directory ?? "", ...fetchedUris(spec, template)].map((uri) => uri.split(":")[0] ?? "");
  const downloads = spec.kind === "application" ? (programOf(spec).downloads ?? []) : [];
  const fetchesFromS3 = downloads.some(({ uri }) => uri.startsWith("s3:"));
  const isServed = (scheme: string): boolean =>
    scheme === "s3" && (hasOtherS3Plugin(spec, role, fetchesFromS3) || schemes.includes("s3a"));
  const needed = schemes.flatMap((scheme) => (isServed(scheme) ? [] : pluginsFor(scheme).slice(0, 1)));
  const implied = [...new Set(needed)].filter((plugin) => !listed.includes(plugin));
  if (listed.length + implied.length === 0) return [];

  const name = "flink-plugins";
  const args = [...listed, ...implied.map((plugin) => `${plugin}?`)];
  return [
    {
      volumes: [{ name, emptyDir: {} }],
      volumeMounts: [...listed, ...implied].map((subPath) => ({
        name,
        subPath,
        mountPath: `/opt/flink/plugins/${subPath}`,
      })),
      initContainers: [helper(name, COPY_PLUGINS, args, { volumeMounts: [{ name, mountPath: "/flink-plugins" }] })],
    },
  ];
}

function secretAdditions(spec: ClusterSpec, helper: Helper): Additions[] {
  const secrets = Object.entries(spec.flinkConfiguration ?? {}).filter(([, setting]) => typeof setting !== "string");
  if (secrets.length === 0) return [];
  secrets.sort(([a], [b]) => (a < b ? -1 : 1));

  const mount = { name: SECRETS_CONTAINER, mountPath: "/flink-conf" };
  const container = helper(
    SECRETS_CONTAINER,
    ADD_SECRETS,
    secrets.map(([key]) => key),
    {
      env: secrets.map(([, setting], index) => variable(`SECRET_${index}`, setting)),
      volumeMounts: [mount, { name: CONFIG_VOLUME, mountPath: CONFIG_DIRECTORY }],
    },
  );
  return [
    {
      env: [{ name: "FLINK_CONF_DIR", value: mount.mountPath }],
      volumes: [{ name: mount.name, emptyDir: { medium: "Memory" } }],
      volumeMounts: [mount],
      initContainers: [container],
    },
  ];
}

function storageAdditions({ storage }: ClusterSpec): Additions[] {
  if (!storage?.claimName) return [];
  const name = "flink-data";
  return [
    {
      volumes: [{ name, persistentVolumeClaim: { claimName: storage.claimName } }],
      volumeMounts: [{ name, mountPath: STORAGE_MOUNT_PATH }],
    },
  ];
}

function envAdditions({ env }: ClusterSpec): Additions[] {
  // Sorted, so that reordering them in the program restarts nothing.
  const settings = Object.entries(env ?? {}).sort(([a], [b]) => (a < b ? -1 : 1));
  return settings.length > 0 ? [{ env: settings.map(([name, setting]) => variable(name, setting)) }] : [];
}

function withMetricsPort(spec: ClusterSpec, template: V1PodTemplateSpec): V1PodTemplateSpec {
  const containerPort = prometheusOf(spec)?.port;
  if (!containerPort) return template;
  return withMainContainer(template, (main) => {
    const others = main.ports?.filter((one) => one.name !== METRICS_PORT_NAME && one.containerPort !== containerPort);
    return { ...main, ports: [...(others ?? []), { name: METRICS_PORT_NAME, containerPort, protocol: "TCP" }] };
  });
}

export function helperFor(spec: ClusterSpec, role: Role, main: V1Container | undefined): Helper {
  return (name, script, args, fields) => ({
    name,
    image: imageOf(spec, role),
    imagePullPolicy: spec.imagePullPolicy ?? main?.imagePullPolicy,
    command: ["bash", "-c", script, name, ...args].map(literal),
    // No more than the main container asks for, so it costs nothing and meets the same limit ranges.
    resources: resourcesOf(spec, role),
    securityContext: main?.securityContext,
    ...fields,
  });
}

/** Returns the template itself if the spec adds nothing. */
export function withAdditions(spec: ClusterSpec, role: Role, template: V1PodTemplateSpec): V1PodTemplateSpec {
  const helper = helperFor(spec, role, mainContainerOf(template));
  const all = [
    envAdditions(spec),
    storageAdditions(spec),
    pluginAdditions(spec, role, template, helper),
    secretAdditions(spec, helper),
  ];
  let added = awaitingProxy(spec, withMetricsPort(spec, all.flat().reduce(add, template)));
  if (spec.kind === "application") {
    added = fileAdditions(spec, role, mainContainerOf(added), helper).reduce(add, added);
    if (role === "taskManager") added = withWorkerPool(spec, added);
  }

  const securityContext = contextForClaim(spec, template);
  return onNodeOfClaim(spec, securityContext ? withPodSpec(added, { securityContext }) : added);
}
