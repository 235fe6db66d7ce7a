// What the check pod's main container runs.
import { configurationOf, hasKubernetesHa, stateLocationsIn } from "../spec/configuration";
import { pathInImage } from "../spec/files";
import { effectiveUpgradeMode, stateDefaultsOf } from "../spec/stateDefaults";
import type { ApplicationSpec, ClusterSpec } from "../spec/types";
import { renderAccount } from "./account";
import { FLINK_JAVA } from "./javaProgram";
import { JAR_PATH, programOf, SQL_RUNNER, SQL_STEPS_PATH } from "./program";

// A zip file holds its entries' names uncompressed, so grep finds a class where a JRE has no tool that could.
// No folder is made: some images start as root and run Flink as another user, who could not write to it.
const SCRIPT = `jar=$1 class=$2 python=$3 package=$4 script=$5 sql=$6 ha=$7; shift 7
fail() { echo "$1" >&2; exit 1; }
for file in "$jar" "$script"; do
  [ -z "$file" ] || [ -r "$file" ] && continue
  found=$(cd "\${file%/*}" 2>/dev/null && ls -d -- *."\${file##*.}" 2>/dev/null | head -5 | xargs)
  fail "The image has no file $file.\${found:+ That folder holds: $found}"
done
if [ -n "$class" ] && ! grep -RqsaF "\${class//.//}.class" \${jar:+"$jar"} /opt/flink/{usrlib,lib,opt}; then
  fail "The class $class is not in \${jar:-the image} or in Flink's own jars."
fi
for folder; do
  nearest=$folder
  until [ -e "$nearest" ]; do nearest=$(dirname "$nearest"); done
  [ -d "$nearest" ] && [ -w "$nearest" ] || fail "User $(id -u) cannot write to $folder."
done
if [ -n "$ha" ] && command -v curl >/dev/null; then
  account=/var/run/secrets/kubernetes.io/serviceaccount host=$KUBERNETES_SERVICE_HOST
  [[ $host != *:* ]] || host=[$host]
  review='{"spec":{"resourceAttributes":{"namespace":"'$ha'","verb":"update","resource":"configmaps"}}}'
  if [ ! -r $account/token ] || curl -gs --noproxy '*' --max-time 10 --cacert $account/ca.crt -H @<(echo "Authorization: Bearer $(<$account/token)") \\
    -H 'Content-Type: application/json' -d "$review" \\
    "https://$host:$KUBERNETES_SERVICE_PORT/apis/authorization.k8s.io/v1/selfsubjectaccessreviews" | grep -q '"allowed": *false'; then
    fail "The pods' service account may not write ConfigMaps, which high availability needs."
  fi
fi
if [ -n "$python" ]; then
  command -v "$python" >/dev/null || fail "The image has no Python: there is no command $python."
  PYTHONPATH=$PYTHONPATH:/opt/flink/opt/python/pyflink.zip "$python" -c 'import ast, importlib.util, sys
if not importlib.util.find_spec(sys.argv[1]): sys.exit("The image has no Python package %s." % sys.argv[1])
try: sys.argv[2] and ast.parse(open(sys.argv[2], "rb").read())
except SyntaxError as error: sys.exit("Python rejects line %s of %s: %s" % (error.lineno, sys.argv[2].split("/")[-1], error.msg))
' "$package" "$script" || exit
fi
[ -z "$sql" ] || ${FLINK_JAVA} -XX:TieredStopAtLevel=1 -XX:MaxRAMPercentage=50 \\
  -cp "${JAR_PATH}:$(find -L /opt/flink/usrlib -name '*.jar' -printf %p: 2>/dev/null)/opt/flink/lib/*:$HADOOP_CLASSPATH" \\
  ${SQL_RUNNER} check-and-exit ${SQL_STEPS_PATH}`;

export const checksSql = (spec: ClusterSpec): boolean =>
  spec.kind === "application" && spec.job.sql !== undefined && spec.job.sql.dryRun !== false;

function pythonArguments(spec: ApplicationSpec, isVisible: (path: string) => boolean): string[] {
  const { script = "", configuration } = programOf(spec);
  const { "python.client.executable": executable, "python.archives": archives } = {
    ...configurationOf(spec),
    ...configuration,
  };
  const { python, beam } = spec.job;
  const visible = isVisible(script) ? script : "";
  if (beam?.python) return [beam.python.executable ?? "python", "apache_beam", visible];
  // An archive may bring its own Python.
  const isInImage = python && !archives && !spec.env?.PYFLINK_CLIENT_EXECUTABLE;
  return isInImage ? [executable ?? "python", "pyflink", visible] : ["", "", visible];
}

function jobArguments(spec: ApplicationSpec, isVisible: (path: string) => boolean): string[] {
  const { jarURI, entryClass = "" } = programOf(spec);
  const jar = jarURI?.startsWith("local:") ? pathInImage(jarURI) : undefined;
  return [
    ...(jar && isVisible(jar) ? [jar, entryClass] : ["", ""]),
    ...pythonArguments(spec, isVisible),
    checksSql(spec) ? "sql" : "",
  ];
}

/** An account of the library's own gets its rights only after the stop. */
function triesHighAvailability(spec: ClusterSpec): boolean {
  const keepsState = spec.kind === "sessionCluster" || effectiveUpgradeMode(spec) !== "stateless";
  return keepsState && hasKubernetesHa(stateDefaultsOf(spec)) && !renderAccount(spec).serviceAccount;
}

/** `seesJob` says whether the check pod has the job's file at this path; `isMounted`, whether it has that volume. */
export function checkCommand(
  spec: ClusterSpec,
  seesJob: ((path: string) => boolean) | undefined,
  isMounted: (path: string) => boolean,
): string[] {
  const job = seesJob && spec.kind === "application" ? jobArguments(spec, seesJob) : Array<string>(6).fill("");
  const folders = Object.values<string | undefined>({ ...stateLocationsIn(configurationOf(spec)) })
    .flatMap((uri) => (uri?.startsWith("file:") ? [pathInImage(uri)] : []))
    .filter(isMounted);
  return ["bash", "-c", SCRIPT, "check", ...job, triesHighAvailability(spec) ? spec.namespace : "", ...folders];
}
