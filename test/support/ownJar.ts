import * as path from "node:path";
import { labEnv } from "./lab";
import type { Sandbox } from "./sandbox";
import { run } from "./shell";

/** Builds a job from one Java file, and puts its jar on the volume. Returns its path here, and its URI in a pod. */
export async function compileOntoVolume({ volume }: Sandbox, source: string, release: string) {
  const name = path.basename(source, ".java");
  const [classes, jar] = [path.join(volume, "classes"), path.join(volume, `${name}.jar`)];
  const libraries = path.join(labEnv.LAB, "build", `flink-${release}`, "opt/flink/lib/*");
  await run("javac", ["--release", "11", "-proc:none", "-cp", libraries, "-d", classes, source]);
  await run("jar", ["--create", "--file", jar, "--main-class", name, "-C", classes, "."]);
  return { jar, jarURI: `local:///flink-data/${name}.jar` };
}
