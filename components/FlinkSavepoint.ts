import * as pulumi from "@pulumi/pulumi";
import { STATE_FORMAT } from "../providers/stateFormat";
import { formatErrors, type Finding } from "../sdk/spec/findings";
import { holdsUnknown } from "../sdk/spec/marks";
import { fingerprint } from "../sdk/spec/secrets";
import { targetOf } from "../sdk/spec/types";
import { parseDuration } from "../sdk/spec/units";
import { registerDynamic } from "./dynamicChildren";
import type { FlinkApplication } from "./FlinkApplication";
import { FlinkJob } from "./FlinkJob";
import type { FlinkSessionJob } from "./FlinkSessionJob";
import { resolveInputs } from "../sdk/pulumi/inputs";
import { untilChildrenExist } from "../sdk/pulumi/lateChildren";
import { urnOf } from "../sdk/pulumi/registration";
import { userError } from "../sdk/pulumi/userError";

/** The arguments of a `FlinkSavepoint`. */
export interface FlinkSavepointArgs {
  /** The job to take a savepoint of. The job keeps running. */
  job: FlinkApplication | FlinkSessionJob;
  /**
   * A new savepoint is taken whenever this value changes. It can be any value.
   * @default none, so one savepoint is taken when the resource is created
   */
  retakeOn?: unknown;
  /**
   * The time limit for the savepoint.
   * @default "10 min"
   */
  timeout?: pulumi.Input<string>;
}

function findingsOf({ job, timeout, retakeOn, ...others }: Record<string, unknown>): Finding[] {
  const fault = (key: string, problem: string, fix: string, value?: unknown): Finding => ({
    ...{ rule: "shape", severity: "error", path: [key] },
    ...{ value, problem, fix },
  });
  const isDuration = typeof timeout === "string" && (holdsUnknown(timeout) || parseDuration(timeout) !== undefined);
  return [
    job instanceof FlinkJob
      ? []
      : fault("job", "It must be a FlinkApplication or FlinkSessionJob.", "Give the component itself."),
    timeout === undefined || isDuration
      ? []
      : fault("timeout", "It is not a duration.", 'Write it like "5 min".', timeout),
    Object.keys(others).map((key) => fault(key, "There is no such field.", "The fields are job, retakeOn, timeout.")),
  ].flat();
}

/** A savepoint of a running job, taken on demand. Deleting the resource leaves the savepoint's files. */
export class FlinkSavepoint extends pulumi.ComponentResource {
  /** The savepoint's path, which you can give to `restore`. */
  readonly path: pulumi.Output<string>;
  private readonly taken: Promise<pulumi.Output<string>>;

  constructor(name: string, args: FlinkSavepointArgs, opts?: pulumi.ComponentResourceOptions) {
    super("flink:index:FlinkSavepoint", name, {}, opts);
    this.taken = this.take(name, args);
    this.path = pulumi.output(this.taken).apply((path) => path);
    this.registerOutputs({ path: this.path });
  }

  /** @internal */
  protected override initialize(): Promise<void> {
    return untilChildrenExist(() => this.taken);
  }

  private async take(name: string, { job: component, ...rest }: FlinkSavepointArgs): Promise<pulumi.Output<string>> {
    const { value, resources } = await resolveInputs(rest);
    const args = value as { retakeOn?: unknown; timeout?: string };
    const findings = findingsOf({ ...args, job: component });
    if (findings.length > 0) throw userError(this, formatErrors(`FlinkSavepoint "${name}"`, findings));
    const { spec, settings, job } = await component.expansion;
    if (!job)
      throw userError(
        this,
        "With renderYamlToDirectory nothing is deployed, so there is no job to take a savepoint of. Remove this FlinkSavepoint.",
      );

    const inputs = {
      format: STATE_FORMAT,
      owner: await urnOf(this),
      connection: settings.connection,
      place: targetOf(spec),
      timeout: args.timeout,
      retakeOn: fingerprint(args.retakeOn, name),
    };
    return registerDynamic("Savepoint", name, inputs, { parent: this, dependsOn: [job, ...resources] }).path;
  }
}
