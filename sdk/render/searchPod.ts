// A short-lived pod that looks for a savepoint as the JobManager would: with its image, plugins, volumes and credentials.
import type { V1Pod, V1PodTemplateSpec } from "@kubernetes/client-node";
import { MAIN_CONTAINER, mainContainerOf } from "../spec/podTemplates";
import { withoutUndefined } from "../spec/tree";
import { CONFIG_DIRECTORY, literal, POD_TYPES } from "./objects";

export interface Search {
  folder: string;
  jobId: string;
  /** Savepoints that were complete before this time, in milliseconds, do not count. */
  since: number;
}

// An image has no javac, but Flink's lib/ has the Janino compiler.
const PROGRAM = `import org.apache.flink.configuration.*;
import org.apache.flink.core.fs.*;
import org.apache.flink.core.plugin.PluginUtils;
public class Find {
  public static void main(String[] args) throws Exception {
    Configuration configuration = GlobalConfiguration.loadConfiguration();
    FileSystem.initialize(configuration, PluginUtils.createPluginManagerFromRootFolder(configuration));
    FileSystem files = new Path(args[0]).getFileSystem();
    long newest = Long.parseLong(args[2]);
    String found = "";
    for (FileStatus one : files.listStatus(new Path(args[0]))) {
      Path metadata = new Path(one.getPath(), "_metadata");
      if (!one.getPath().getName().startsWith(args[1]) || !files.exists(metadata)) continue;
      long time = files.getFileStatus(metadata).getModificationTime();
      if (time >= newest) { newest = time; found = one.getPath().toString(); }
    }
    java.io.Writer result = new java.io.FileWriter("/dev/termination-log");
    result.write(found);
    result.close();
    System.exit(0);
  }
}`;

const SCRIPT = `export FLINK_CONF_DIR=\${FLINK_CONF_DIR:-${CONFIG_DIRECTORY}} FLINK_PLUGINS_DIR=\${FLINK_PLUGINS_DIR:-/opt/flink/plugins}
java -cp '/opt/flink/lib/*' org.codehaus.janino.SimpleCompiler <(printf %s "$1") Find "\${@:2}"`;

const RESOURCES = { cpu: "500m", memory: "512Mi" };
export const LONGEST_SEARCH_SECONDS = 120;

/** Object stores keep times in whole seconds. */
const wholeSeconds = (ms: number): number => Math.floor(ms / 1000) * 1000;

/** The path is the container's termination message. */
export function renderSearchPod(
  { namespace, name }: { namespace: string; name: string },
  template: V1PodTemplateSpec,
  { folder, jobId, since }: Search,
): V1Pod {
  const { image, imagePullPolicy, command, env, envFrom, volumeMounts, securityContext } =
    mainContainerOf(template) ?? {};
  const { topologySpreadConstraints, readinessGates, affinity, ...pod } = template.spec ?? {};
  const search = [PROGRAM, folder, `savepoint-${jobId.slice(0, 6)}-`, String(wholeSeconds(since))];
  return withoutUndefined({
    apiVersion: "v1",
    kind: "Pod",
    metadata: {
      name,
      namespace,
      labels: { ...template.metadata?.labels, app: name, type: POD_TYPES.check, component: "check" },
      annotations: template.metadata?.annotations,
    },
    spec: {
      ...pod,
      restartPolicy: "Never",
      activeDeadlineSeconds: LONGEST_SEARCH_SECONDS,
      affinity: affinity?.nodeAffinity && { nodeAffinity: affinity.nodeAffinity },
      containers: [
        {
          // The image's entry point stays, as it may be what enables a plugin.
          ...{ name: MAIN_CONTAINER, image, imagePullPolicy, command, env, envFrom, volumeMounts, securityContext },
          args: ["bash", "-c", SCRIPT, "search", ...search].map(literal),
          resources: { requests: RESOURCES, limits: RESOURCES },
        },
      ],
    },
  });
}
