export interface ImageName {
  /** Registry and path, spelt out: "flink" is "docker.io/library/flink". */
  repository: string;
  tag?: string;
  digest?: string;
}

export function parseImage(image: string): ImageName {
  const [, name = "", tag, digest] = /^(.*?)(?::([^:/@]+))?(?:@(.*))?$/s.exec(image) ?? [];
  const [first = "", ...others] = name.split("/");
  const hasRegistry = others.length > 0 && (/[.:]/.test(first) || first === "localhost");
  const registry = hasRegistry ? first.replace(/^(index|registry-1)\.docker\.io$/, "docker.io") : "docker.io";
  const path = hasRegistry ? others.join("/") : name;
  const isOfLibrary = registry === "docker.io" && !path.includes("/");
  return { repository: `${registry}/${isOfLibrary ? "library/" : ""}${path}`, tag, digest };
}

/** Whether the Flink project built it, so that its contents are known. */
export function isOfficialImage(image: string): boolean {
  return /^docker\.io\/(library|apache)\/flink$/.test(parseImage(image).repository);
}

/** Whether it is named as registries name their copies of the official image. */
export function isOfficialOrMirrored(image: string): boolean {
  return /(^[^/]+|\/library|\/apache)\/flink$/.test(parseImage(image).repository);
}
