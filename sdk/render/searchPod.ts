// A short-lived pod that looks for state as the JobManager would: with its image, plugins, volumes and credentials.
import type { V1Pod, V1PodTemplateSpec } from "@kubernetes/client-node";
import { MAIN_CONTAINER, mainContainerOf } from "../spec/podTemplates";
import { RUN_JAVA, withFileSystems } from "./javaProgram";
import { literal } from "./objects";
import { onNode, shortLivedPod } from "./shortLivedPod";

export interface Search {
  /** Each folder's entries whose names match are savepoints, checkpoints, or folders of them. */
  folders: { path: string; pattern: string }[];
  /** Savepoints and checkpoints whose times are wanted. */
  paths: string[];
  /** Other files whose times are wanted. */
  files?: string[];
  /** An empty file to write. */
  create?: string;
  /** Where high availability keeps the graph of a job that has been submitted and has not ended. */
  graphs?: string;
}

/** Java for a pod in a job's storage. `paths` are those that it will touch. */
export interface StorageProgram {
  source: string;
  args: string[];
  paths: string[];
  /** Shell commands that run first, and may end the pod with the program's answer. */
  shortcut?: string;
}

export const READING_STATE = `static FileStatus[] list(Path folder) throws Exception {
    FileSystem files = folder.getFileSystem();
    if (!files.exists(folder)) return new FileStatus[0];
    FileStatus[] entries = files.listStatus(folder);
    if (entries == null) throw new java.io.IOException("The folder " + folder + " cannot be listed.");
    return entries;
  }
  static FileStatus metadataOf(Path path) throws Exception {
    try {
      return path.getFileSystem().getFileStatus(path.getName().equals("_metadata") ? path : new Path(path, "_metadata"));
    } catch (java.io.FileNotFoundException absent) { return null; }
  }`;

// Reading the metadata is what tells a finished savepoint from one that was cut short. Object stores keep times in whole
// seconds, so the number of a checkpoint decides among those of the last second.
const MEMBERS = `${READING_STATE}
  static java.util.List found = new java.util.ArrayList();
  static void collect(Path path, boolean mayDescend) throws Exception {
    if (path.getName().matches("savepoint-.*|chk-[0-9]+")) {
      FileStatus metadata = metadataOf(path);
      if (metadata != null) found.add(metadata);
    } else if (mayDescend) for (FileStatus entry : list(path)) collect(entry.getPath(), false);
  }
  static long numberOf(FileStatus metadata) throws Exception {
    Path path = metadata.getPath();
    java.io.DataInputStream in;
    try {
      in = new java.io.DataInputStream(new java.io.BufferedInputStream(path.getFileSystem().open(path)));
    } catch (java.io.FileNotFoundException replaced) { return -1; }
    try {
      ClassLoader loader = ClassLoader.getSystemClassLoader();
      return org.apache.flink.runtime.checkpoint.Checkpoints.loadCheckpointMetadata(in, loader, path.toString()).getCheckpointId();
    } catch (java.io.EOFException cutShort) { return -1; } finally { in.close(); }
  }
  static FileStatus newest() throws Exception {
    FileStatus best = null;
    long highest = -1, since = Long.MIN_VALUE;
    while (!found.isEmpty()) {
      FileStatus next = (FileStatus) found.get(0);
      for (Object one : found) if (((FileStatus) one).getModificationTime() > next.getModificationTime()) next = (FileStatus) one;
      found.remove(next);
      if (next.getModificationTime() < since) break;
      long number = numberOf(next);
      if (number > highest) { best = next; highest = number; since = next.getModificationTime(); }
    }
    return best;
  }`;

const MAIN = `java.io.PrintStream result = new java.io.PrintStream("/dev/termination-log", "UTF-8");
    StringBuilder lines = new StringBuilder();
    for (int i = 0, index = 0; i < args.length; i++) {
      if (args[i].equals("folder")) {
        String pattern = args[++i];
        for (FileStatus entry : list(new Path(args[++i]))) if (entry.getPath().getName().matches(pattern)) collect(entry.getPath(), true);
      } else if (args[i].equals("file")) {
        Path file = new Path(args[++i]);
        if (file.getFileSystem().exists(file))
          lines.append("path " + file.getFileSystem().getFileStatus(file).getModificationTime() + " " + index + "\\n");
        index++;
      } else if (args[i].equals("create")) {
        Path file = new Path(args[++i]);
        file.getFileSystem().create(file, FileSystem.WriteMode.OVERWRITE).close();
      } else if (args[i].equals("graphs")) {
        long time = 0;
        Path graphs = new Path(args[++i]);
        String ofAnyLaunch = java.util.regex.Pattern.quote(graphs.getName()) + "(-[0-9a-f]{12})?";
        for (FileStatus folder : list(graphs.getParent()))
          if (folder.getPath().getName().matches(ofAnyLaunch))
            for (FileStatus entry : list(folder.getPath()))
              if (entry.getPath().getName().startsWith("submitted")) time = Math.max(time, entry.getModificationTime());
        lines.append("submitted " + time + "\\n");
      } else {
        try {
          FileStatus metadata = metadataOf(new Path(args[++i]));
          if (metadata != null && (index > 0 || numberOf(metadata) >= 0)) lines.append("path " + metadata.getModificationTime() + " " + index + "\\n");
        } catch (Exception unreadable) {
          if (index == 0) lines.append("unreadable 0 " + String.format("%.500s", new Object[] {unreadable}).replace('\\n', ' ') + "\\n");
        }
        index++;
      }
    }
    FileStatus best = newest();
    if (best != null) lines.append("newest " + best.getModificationTime() + " " + best.getPath().getParent() + "\\n");
    result.print(lines + "end\\n");
    result.close();`;

const SCRIPT = `program=$1; export JAVA_TOOL_OPTIONS="$JAVA_TOOL_OPTIONS -XX:TieredStopAtLevel=1 -XX:MaxRAMPercentage=60"
${RUN_JAVA} "\${@:2}"`;

/** On a first deployment, this pod may be the one that waits for a new node, and pulls the image there. */
export const STORAGE_POD_SECONDS = 600;

const RESOURCES = { requests: { cpu: "100m", memory: "512Mi" }, limits: { cpu: "1", memory: "512Mi" } };
const TABLE_RUNTIME = "/opt/flink/lib/flink-table-runtime*.jar";
const FETCHES_JOB = /^flink-(files|sql|jar)$/;

/** A path on a volume that needs no quoting, neither for the shell nor in a URI. */
const PLAIN_PATH = /^(?:file:(?:\/\/)?)?(\/[\w./-]+)$/;

/**
 * A new job's folders do not exist, which the shell finds out seconds before Java has started. A path counts as absent only
 * if the nearest folder above it that does exist can be searched. An image that could not run a later search fails now.
 */
function unlessAnyExists(paths: string[], findings: string): string | undefined {
  const plain = paths.map((path) => PLAIN_PATH.exec(path)?.[1]);
  if (plain.includes(undefined)) return undefined;
  return `absent() { ! test -e "$1" -o -L "$1" && { [ -d "\${1%/*}/" -a -x "\${1%/*}/" ] || absent "\${1%/*}"; }; }
${plain.map((path) => `absent ${path} && `).join("")}compgen -G '${TABLE_RUNTIME}' >/dev/null && printf '${findings}' >/dev/termination-log && exit
`;
}

/** The findings are the container's termination message. */
export function searchProgram({ folders, paths, files = [], create, graphs }: Search): StorageProgram {
  const args = [
    ...folders.flatMap(({ path, pattern }) => ["folder", pattern, path]),
    ...paths.flatMap((path) => ["path", path]),
    ...files.flatMap((file) => ["file", file]),
    ...(create ? ["create", create] : []),
    ...(graphs ? ["graphs", graphs] : []),
  ];
  const touched = [...folders.map(({ path }) => path), ...paths, ...files, ...(create ? [create] : [])];
  const read = graphs ? [...touched, graphs.replace(/\/[^/]*$/, "")] : touched;
  const shortcut = create ? undefined : unlessAnyExists(read, `${graphs ? "submitted 0\\n" : ""}end\\n`);
  return { source: withFileSystems(MAIN, MEMBERS), args, paths: touched, shortcut };
}

/** `node` is where a volume that it needs is attached. */
export function renderStoragePod(
  identity: { namespace: string; name: string; node?: string },
  template: V1PodTemplateSpec,
  program: StorageProgram,
): V1Pod {
  const { image, imagePullPolicy, command, env, envFrom, volumeMounts, securityContext } =
    mainContainerOf(template) ?? {};
  const args = ["bash", "-c", (program.shortcut ?? "") + SCRIPT, "search", program.source, ...program.args].map(
    literal,
  );
  // The image's entry point takes seconds, but may be what enables an object store's plugin.
  const isLocal = program.paths.every((path) => /^(file:|\/)/.test(path));
  return shortLivedPod(identity, template, {
    activeDeadlineSeconds: STORAGE_POD_SECONDS,
    terminationGracePeriodSeconds: 0,
    ...onNode(identity.node),
    initContainers: template.spec?.initContainers
      ?.filter(({ name }) => !FETCHES_JOB.test(name))
      .map((container) => (container.name.startsWith("flink-") ? { ...container, resources: RESOURCES } : container)),
    containers: [
      {
        ...{ name: MAIN_CONTAINER, image, imagePullPolicy, env, envFrom, volumeMounts, securityContext },
        ...(isLocal ? { command: args } : { command, args }),
        resources: RESOURCES,
        terminationMessagePolicy: "FallbackToLogsOnError",
      },
    ],
  });
}
