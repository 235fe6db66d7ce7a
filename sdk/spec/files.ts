// The arguments that name files: each is a URI, or a file on the machine that runs Pulumi.
import { listAt, valueAt, type Path } from "./tree";
import type { JobSpec, Spec } from "./types";
import { traitsOf } from "./versions";

export type LocalFile = NonNullable<JobSpec["job"]["jar"]>;
export type FileSource = string | LocalFile;

export interface FileArgument {
  path: Path;
  value: unknown;
  content: "jar" | "file" | "file or folder";
}

export const isUri = (text: string): boolean => /^[a-z][\w+.-]+:\//i.test(text);
export const isHttp = (uri: string): boolean => /^https?:/i.test(uri);
export const isInImage = (uri: string): boolean => /^(local|file):/i.test(uri);
/** Whether only one of Flink's file systems can read it. */
export const needsFlink = (uri: string): boolean => !isHttp(uri) && !isInImage(uri);
export const pathInImage = (uri: string): string => uri.replace(/^\w+:\/*/, "/");

/** The last part of a path or URI. */
export function baseNameOf(source: FileSource): string {
  const path = typeof source === "string" ? source.replace(/[?#].*/s, "") : source.path;
  return path.split(/[/\\]/).findLast(Boolean) ?? "";
}

/** Those that are set, in arguments that may not have been parsed yet. */
export function fileArgumentsOf(args: unknown): FileArgument[] {
  const one = (content: FileArgument["content"], ...keys: Path): FileArgument[] => {
    const value = valueAt(args, ["job", ...keys]);
    return value === undefined || value === null ? [] : [{ path: ["job", ...keys], value, content }];
  };
  const each = (content: FileArgument["content"], ...keys: Path): FileArgument[] =>
    listAt(args, ["job", ...keys]).flatMap((_, index) => one(content, ...keys, index));
  return [
    ...one("jar", "jar"),
    ...each("jar", "dependencies"),
    ...one("file", "python", "file"),
    ...each("file or folder", "python", "files"),
    ...one("file", "python", "requirements"),
    ...one("file", "beam", "python", "file"),
  ];
}

export function localFilesOf(spec: Spec): (FileArgument & { value: LocalFile })[] {
  return fileArgumentsOf(spec).filter(
    (one): one is FileArgument & { value: LocalFile } => typeof one.value !== "string",
  );
}

/** Flink takes one jar for a session job, so all that the job needs is packed into one. */
export function needsBundle({ kind, job }: JobSpec): boolean {
  return kind === "sessionJob" && Boolean(job.sql ?? job.dependencies?.length);
}

/** Whether anything reaches the job through a `FlinkArtifactStore`. */
export function needsStore(spec: JobSpec): boolean {
  if (spec.kind === "sessionJob" && spec.managedBy === "pulumi") return false;
  return needsBundle(spec) || localFilesOf(spec).length > 0;
}

/** Whether an application's `jarURI` is one that Flink cannot fetch by itself, so that an init container does. */
export function isJarFetchedForFlink(spec: JobSpec): boolean {
  const { jarURI } = spec.job;
  if (spec.kind !== "application" || !jarURI || !isUri(jarURI) || isInImage(jarURI)) return false;
  // A vendor's operator may do it.
  if (spec.extraSpec) return false;
  // The operator puts a standalone application's jar on the class path, where Java knows no other scheme.
  if (spec.managedBy === "operator" && spec.mode === "standalone") return !isHttp(jarURI);
  return !traitsOf(spec.flinkVersion).fetchesJars;
}

/** What a store's objects are called. */
export const storeObjectName = (name: string): string => `${name}-files`;
export const STORE_PORT = 8080;

export function storeUrl({ artifactStore, namespace }: JobSpec, sha256: string): string {
  const host = `${storeObjectName(artifactStore?.name ?? "")}.${artifactStore?.namespace ?? namespace}.svc`;
  return `http://${host}:${STORE_PORT}/${sha256}`;
}
