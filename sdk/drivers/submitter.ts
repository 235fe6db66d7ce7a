// Uploads and runs the jar of a session job that Pulumi manages.
import { jobJarOf } from "../artifacts/jobJar";
import { uploadProgress } from "../artifacts/shipping";
import { rehearseSessionJob } from "../check/rehearse";
import { hasStatus, messageOf } from "../clients/errors";
import { FlinkError, type FlinkApi } from "../clients/flink";
import type { Submission } from "../clients/flinkTypes";
import type { SubmitResult } from "../machine/observed";
import type { Rehearsal } from "../machine/rehearsal";
import type { Launch } from "../record/launch";
import { restorePointer } from "../render/launchEdit";
import { programOf } from "../render/program";
import { configurationOf, jobDefaults, lookUp } from "../spec/configuration";
import type { Configuration, SessionJobSpec } from "../spec/types";
import { BAD_SQL } from "../status/causes";
import type { Clients } from "../status/clients";
import { checkFailure } from "../status/failure";
import { rootCause } from "../status/javaErrors";
import { faultFromTrace } from "../status/judgeJob";
import { quote } from "../status/quote";
import { sessionJobManager } from "./sessionCluster";

interface Upload {
  flink: FlinkApi;
  jarId: string;
}

/** A JobManager that has restarted has lost the jar, and one that no longer leads cannot pass it on. */
const hasLostJar = (error: unknown): boolean =>
  /Jar file .* does not exist|connect to BlobServer/.test(messageOf(error));

function isRefusal(error: unknown): boolean {
  if (hasStatus(error, 403)) return true;
  return error instanceof FlinkError && error.status !== 503 && !hasLostJar(error);
}

export class Submitter {
  private uploaded?: Upload;

  constructor(
    private readonly clients: Clients,
    private readonly spec: SessionJobSpec,
    private readonly clusterConfiguration: Configuration,
    /** A jar that is on the JobManager already, and stays there. */
    private keptJarId?: string,
  ) {}

  /** Flink keeps its own copy of a job's jar, so the upload can go once the job has been submitted. */
  async close(): Promise<void> {
    if (!this.keptJarId) await this.uploaded?.flink.deleteJar(this.uploaded.jarId).catch(() => undefined);
  }

  private async refuseMissingClass(jars: string[]): Promise<void> {
    const { entryClass } = this.spec.job;
    // Flink's own classes are on the cluster.
    if (!entryClass || entryClass.startsWith("org.apache.flink.")) return;
    const found = await Promise.all(jars.map((jar) => this.clients.files.holdsClass(jar, entryClass)));
    if (!found.includes(true))
      throw checkFailure({ summary: `The class ${entryClass} is not in the jar.`, next: "Correct job.entryClass." });
  }

  private async upload(): Promise<Upload> {
    const { clients, spec } = this;
    if (this.uploaded) return this.uploaded;
    if (this.clusterConfiguration["web.submit.enable"] === "false") {
      throw checkFailure({
        summary: `Session cluster "${spec.cluster}" takes no jars.`,
        next: 'Remove "web.submit.enable": false from its configuration.',
      });
    }
    if (this.keptJarId)
      return (this.uploaded = { flink: await sessionJobManager(clients, spec), jarId: this.keptJarId });
    const { file, parts } = await jobJarOf(clients, spec);
    // Under the operator an upload serves only the rehearsal, which finds a missing class by itself.
    if (spec.managedBy === "pulumi") await this.refuseMissingClass(parts);
    const flink = await sessionJobManager(clients, spec);
    const onProgress = (sent: number, size: number): void =>
      clients.report.progress(uploadProgress("the jar", sent, size));
    const jarId = await flink.upload(file, onProgress).catch(async (error: unknown) => {
      throw checkFailure({
        summary: "The jar cannot be uploaded.",
        details: rootCause(messageOf(error), await clients.secretsBehind(error)),
        next: "Check the JobManager's log and its free disk space.",
      });
    });
    this.uploaded = { flink, jarId };
    return this.uploaded;
  }

  /** Unlike a rehearsal, this tries a script before its first start too. */
  async check(): Promise<void> {
    const { flink, jarId } = await this.upload();
    const { sql } = this.spec.job;
    if (!sql || sql.dryRun === false || this.spec.upgrade?.check === false) return;
    this.clients.report.progress("checking the script");
    // Flink always answers with an error, as no job comes of it.
    const program = { entryClass: programOf(this.spec).entryClass, programArgsList: ["check"] };
    const answer = await flink.plan(jarId, program).catch((error: unknown) => error);
    const rejection = /Flink rejects .*/.exec(messageOf(answer))?.[0];
    if (rejection)
      throw checkFailure({ ...BAD_SQL, details: quote(rejection, await this.clients.secretsBehind(answer)) });
  }

  /** Absent if the jar is on the JobManager now, and otherwise the reason why not. */
  uploadFailure(): Promise<string | undefined> {
    return this.upload().then(
      () => undefined,
      (error: unknown) => messageOf(error).split("\n")[0],
    );
  }

  async rehearse(launch: Launch, { states }: Rehearsal): Promise<void> {
    const { flink, jarId: jar } = await this.upload();
    const { entryClass, programArgsList: args, parallelism, flinkConfiguration } = this.submission(launch);
    const configuration = { ...flinkConfiguration, "parallelism.default": String(parallelism) };
    await rehearseSessionJob(this.clients, this.spec, flink, { jar, entryClass, args, configuration, states });
  }

  private submission(launch: Launch): Submission {
    const { entryClass, args = [] } = programOf(this.spec);
    const defaults = Object.entries(jobDefaults(this.spec)).filter(
      ([key]) => key === "pipeline.name" || !lookUp(this.clusterConfiguration, key),
    );
    return {
      jobId: launch.jobId ?? "",
      entryClass,
      programArgsList: args,
      parallelism: this.spec.job.parallelism ?? 1,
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
      if (isRefusal(error)) {
        const secrets = await this.clients.secretsBehind(error);
        return { status: "refused", fault: faultFromTrace(message, secrets, "The session cluster refused the job.") };
      }
      this.uploaded = undefined;
      if (hasLostJar(error)) this.keptJarId = undefined;
      return { status: "unanswered" };
    }
  }
}
