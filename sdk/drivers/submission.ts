// Uploads and runs the jar of a session job that Pulumi manages.
import { hasStatus, messageOf } from "../clients/errors";
import { Flink, FlinkError } from "../clients/flink";
import type { Submission } from "../clients/flinkTypes";
import { holdsClass } from "../clients/jars";
import { restorePointer } from "../render/launch";
import { programOf } from "../render/program";
import { configurationOf, jobDefaults, lookUp } from "../spec/configuration";
import { targetOf, type Configuration, type SessionJobSpec } from "../spec/types";
import { waitOptionsOf } from "../spec/wait";
import { BAD_SQL } from "../status/causes";
import { rootCause } from "../status/javaErrors";
import { judge } from "../status/judge";
import { faultFromTrace } from "../status/judgeJob";
import { noCluster } from "../status/judgeOperator";
import { isReady, ofComponent } from "../status/observation";
import { quote } from "../status/quote";
import { secretsBehind } from "../status/secretProbe";
import { waitUntil } from "../status/wait";
import type { ClusterWorld } from "../lifecycle/clusterWorld";
import { checkFailure } from "../status/failure";
import { leaderAmong } from "./highAvailability";
import { jobJarOf, Scratch } from "../artifacts/jobJar";
import type { Launch } from "../record/record";
import { uploadProgress } from "../artifacts/shipping";
import type { SubmitResult } from "../lifecycle/world";

/** A JobManager of the job's cluster, once one answers. */
export async function sessionJobManager({ kubernetes, report }: ClusterWorld, spec: SessionJobSpec): Promise<Flink> {
  const place = { ...targetOf(spec), kind: "sessionCluster", name: spec.cluster } as const;
  const { outcome, observation } = await waitUntil(kubernetes, {
    ...waitOptionsOf(spec),
    place,
    question: {},
    judge: (seen) => {
      if (seen.flink) return { status: "ready", phase: "running" };
      const isThere = seen.apiProblem ?? seen.resource ?? seen.deployments[0];
      return isThere ? judge(seen, { place, until: "running" }) : noCluster({ place });
    },
    onProgress: (progress) => report.progress(`session cluster "${spec.cluster}": ${progress}`),
  });
  if (outcome.status === "failed") throw checkFailure(outcome.fault);
  if (observation.flink) {
    // A standby sends a job's jars to the leader's host name, which no other pod can resolve.
    const leader = await leaderAmong(kubernetes, place, ofComponent(observation.pods, "jobmanager").filter(isReady));
    const { jobManager } = observation.flink;
    return new Flink(kubernetes, { ...jobManager, pod: leader?.metadata?.name ?? jobManager.pod });
  }
  throw checkFailure({
    summary: `Session cluster "${spec.cluster}" does not answer.`,
    next: "Check that this user may reach its pods.",
  });
}

export class Submitter {
  private uploaded?: { flink: Flink; jarId: string };
  private readonly scratch = new Scratch();

  constructor(
    private readonly world: ClusterWorld,
    private readonly spec: SessionJobSpec,
    private readonly clusterConfiguration: Configuration,
  ) {}

  /** Flink keeps its own copy of a job's jar, so the upload can go once the job has been submitted. */
  async close(): Promise<void> {
    await this.uploaded?.flink.deleteJar(this.uploaded.jarId).catch(() => undefined);
    await this.scratch.close();
  }

  private async upload(): Promise<{ flink: Flink; jarId: string }> {
    if (this.uploaded) return this.uploaded;
    if (this.clusterConfiguration["web.submit.enable"] === "false") {
      throw checkFailure({
        summary: `Session cluster "${this.spec.cluster}" takes no jars.`,
        next: 'Remove "web.submit.enable": false from its configuration.',
      });
    }
    const { file, parts } = await jobJarOf(this.world, this.scratch, this.spec);
    const { entryClass } = this.spec.job;
    const holders = entryClass ? await Promise.all(parts.map((part) => holdsClass(part, entryClass))) : [true];
    if (!holders.includes(true) && !entryClass?.startsWith("org.apache.flink.")) {
      throw checkFailure({ summary: `The class ${entryClass} is not in the jar.`, next: "Correct job.entryClass." });
    }
    const flink = await sessionJobManager(this.world, this.spec);
    const onProgress = (sent: number, size: number): void =>
      this.world.report.progress(uploadProgress("the jar", sent, size));
    const jarId = await flink.upload(file, onProgress).catch(async (error: unknown) => {
      throw checkFailure({
        summary: "The jar cannot be uploaded.",
        details: rootCause(messageOf(error), await secretsBehind(this.world.kubernetes, error)),
        next: "Check the JobManager's log and its free disk space.",
      });
    });
    return (this.uploaded = { flink, jarId });
  }

  /** Done while the old job still runs. Only SQL is tried, as any other main() may do more than build a job. */
  async check(): Promise<void> {
    const { flink, jarId } = await this.upload();
    const { sql } = this.spec.job;
    if (!sql || sql.dryRun === false) return;
    this.world.report.progress("checking the script");
    // Flink always answers with an error, as no job comes of it.
    const program = { entryClass: programOf(this.spec).entryClass, programArgsList: ["check"] };
    const answer = await flink.plan(jarId, program).catch((error: unknown) => error);
    const rejection = /Flink rejects .*/.exec(messageOf(answer))?.[0];
    if (rejection)
      throw checkFailure({ ...BAD_SQL, details: quote(rejection, await secretsBehind(this.world.kubernetes, answer)) });
  }

  private submission(launch: Launch): Submission {
    const [{ entryClass, args = [] }, { parallelism = 1 }] = [programOf(this.spec), this.spec.job];
    const defaults = Object.entries(jobDefaults(this.spec)).filter(
      ([key]) => key === "pipeline.name" || !lookUp(this.clusterConfiguration, key),
    );
    return {
      ...{ jobId: launch.jobId ?? "", entryClass, programArgsList: args, parallelism },
      savepointPath: restorePointer(launch),
      allowNonRestoredState: launch.allowNonRestoredState,
      flinkConfiguration: { ...Object.fromEntries(defaults), ...launch.configuration, ...configurationOf(this.spec) },
    };
  }

  async submit(launch: Launch): Promise<SubmitResult> {
    const { flink, jarId } = await this.upload();
    try {
      await flink.run(jarId, this.submission(launch));
      return { status: "accepted" };
    } catch (error) {
      const message = messageOf(error);
      if (/DuplicateJobSubmission|already been submitted/.test(message)) return { status: "duplicate" };
      // A JobManager that has restarted has lost the jar, and one that no longer leads cannot pass it on.
      const isRefusal =
        error instanceof FlinkError &&
        !/Jar file .* does not exist|connect to BlobServer/.test(message) &&
        error.status !== 503;
      if (isRefusal || hasStatus(error, 403)) {
        const secrets = await secretsBehind(this.world.kubernetes, error);
        return { status: "refused", fault: faultFromTrace(message, secrets, "The session cluster refused the job.") };
      }
      this.uploaded = undefined;
      return { status: "no-reply" };
    }
  }
}
