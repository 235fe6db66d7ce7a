import { programOf } from "../render/program";
import { digest } from "../spec/digest";
import { baseNameOf } from "../spec/files";
import { holdsUnknown } from "../spec/marks";
import { isJob, type Spec } from "../spec/types";

const VERSION_SUFFIX = /[-_.]?v?\d.*/;

/** What a job runs, without what changes from one version of it to the next. Absent if that is not known yet. */
export function programKeyOf(spec: Spec): string | undefined {
  if (!isJob(spec) || holdsUnknown(spec.job)) return undefined;
  const { jar, jarURI, sql, python } = spec.job;
  const file = python?.file ?? jar ?? jarURI?.split("?")[0];
  const name = sql ? "sql" : (python?.module ?? (file && baseNameOf(file)));
  return digest([name?.replace(VERSION_SUFFIX, ""), programOf(spec).entryClass]).slice(0, 8);
}
