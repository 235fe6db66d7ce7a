// The init containers that put an application's files in its pods, each time a pod starts.
import type { V1Container, V1VolumeMount } from "@kubernetes/client-node";
import { configurationOf } from "../spec/configuration";
import { isInImage, needsFlink } from "../spec/files";
import type { ApplicationSpec, Role } from "../spec/types";
import { RUN_JAVA, withFileSystems } from "./javaProgram";
import { CONFIG_DIRECTORY, CONFIG_VOLUME } from "./objects";
import type { Additions, Helper } from "./additions";
import {
  FILES_DIRECTORY,
  JAR_PATH,
  LIBRARY_DIRECTORY,
  programOf,
  SQL_STEPS_PATH,
  sqlStepsOf,
  type Download,
} from "./program";
import { asProxyUser } from "./serviceMesh";
import RUNNER from "./sqlRunner.json";

export const FILES_CONTAINER = "flink-files";
const FILES: V1VolumeMount = { name: "flink-files", mountPath: FILES_DIRECTORY };
const LIBRARY: V1VolumeMount = { name: "flink-libraries", mountPath: LIBRARY_DIRECTORY };

const COPY = withFileSystems(`Path source = new Path(args[0]);
    org.apache.flink.util.IOUtils.copyBytes(source.getFileSystem().open(source), new java.io.FileOutputStream(args[1]));`);

// Only what comes from the store has a digest, and that must not go through a proxy. It gets more tries, because a
// Service takes a moment to lead to a pod that has just become ready.
const FETCH = `program=$1; shift
fail() { echo "$1" >&2; exit 1; }
get() {
  for ((left = $1; ; left--)); do
    if command -v curl >/dev/null; then curl -gfsSL --connect-timeout 5 -o "$target" "$uri"
    else wget -nv --tries 1 --connect-timeout 5 -O "$target" "$uri"; fi && return
    ((left > 1)) || return 1
    sleep 2
  done
}
while (($#)); do
  uri=$1 sha256=$2 target=$3; shift 3
  case $sha256$uri in
    local:* | file:*) cp "\${uri#*:}" "$target" ;;
    http:* | https:*) get 3 ;;
    "$uri") ${RUN_JAVA} "$uri" "$target" ;;
    *) no_proxy=* http_proxy= get 15 ;;
  esac || fail "\${uri%%\\?*} cannot be fetched."
  [[ -z $sha256 || $(sha256sum <"$target") == "$sha256 "* ]] || fail "The store's file $sha256 is damaged."
  [[ $target != *.jar ]] || tail -c 66000 "$target" | grep -qaF $'PK\\5\\6' || fail "\${uri%%\\?*} is not a jar."
done`;

const WRITE_SQL = `base64 -d <<<"$1" >${JAR_PATH} && printf '%s\\0' "\${@:2}" >${SQL_STEPS_PATH}`;

/** What is not in the store is fetched as the main container would: with its variables, plugins and configuration. */
export function fetchContainer(
  spec: ApplicationSpec,
  name: string,
  downloads: Download[],
  main: V1Container | undefined,
  helper: Helper,
): V1Container {
  const usesFlink = downloads.some(({ uri }) => needsFlink(uri));
  const args = [usesFlink ? COPY : "", ...downloads.flatMap(({ uri, sha256 = "", target }) => [uri, sha256, target])];
  const { env, envFrom, volumeMounts = [] } = (downloads.some(({ sha256 }) => !sha256) && main) || {};
  const config = usesFlink ? [{ name: CONFIG_VOLUME, mountPath: CONFIG_DIRECTORY }] : [];
  const own = [FILES, LIBRARY].filter(({ mountPath }) =>
    downloads.some(({ target }) => target.startsWith(`${mountPath}/`)),
  );
  const inherited = volumeMounts.filter(({ name: volume }) => volume !== CONFIG_VOLUME);
  const fetcher = helper(name, FETCH, args, { env, envFrom, volumeMounts: [...inherited, ...config, ...own] });
  const container = downloads.every(({ uri }) => isInImage(uri)) ? fetcher : asProxyUser(spec, fetcher);
  if (!usesFlink || !env?.some((variable) => variable.name === "ENABLE_BUILT_IN_PLUGINS")) return container;
  const entryPoint = configurationOf(spec)["kubernetes.entry.path"] ?? "/docker-entrypoint.sh";
  return { ...container, command: [entryPoint, ...(container.command ?? [])] };
}

export function fileAdditions(
  spec: ApplicationSpec,
  role: Role,
  main: V1Container | undefined,
  helper: Helper,
): Additions[] {
  const isJobManager = role === "jobManager";
  const downloads = programOf(spec).downloads?.filter((one) => isJobManager || one.isForTaskManagers) ?? [];
  const steps = isJobManager ? sqlStepsOf(spec) : undefined;
  const initContainers = [
    ...(downloads.length > 0 ? [fetchContainer(spec, FILES_CONTAINER, downloads, main, helper)] : []),
    ...(steps ? [helper("flink-sql", WRITE_SQL, [RUNNER.jar, ...steps], { volumeMounts: [FILES] })] : []),
  ];
  const volumeMounts = [FILES, LIBRARY].filter((mount) =>
    initContainers.some((one) => one.volumeMounts?.includes(mount)),
  );
  const volumes = volumeMounts.map(({ name }) => ({ name, emptyDir: {} }));
  return initContainers.length > 0 ? [{ initContainers, volumeMounts, volumes }] : [];
}
