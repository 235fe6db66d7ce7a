// Holds the table of effects to what is rendered.
import { z } from "zod";
import { render, restartRevisionOf, revisionOf } from "../../../sdk/render";
import { restartingFields } from "../../../sdk/spec/changes";
import { digest } from "../../../sdk/spec/digest";
import { mayShapeRevision, shapesNoObject, withOnlyRevisionFields } from "../../../sdk/spec/fieldEffects";
import { holdsUnknown, UNKNOWN } from "../../../sdk/spec/marks";
import { SCHEMAS } from "../../../sdk/spec/schema";
import { isPlainObject, valueAt, withValueAt } from "../../../sdk/spec/tree";
import { targetOf, type Kind, type Spec } from "../../../sdk/spec/types";
import { CLUSTER_SHAPES, parsed, specOf, STORAGE, type Args } from "../render/rendering";
import { keys } from "./arguments";
import { FIELD_CHANGES, type FieldChange } from "./fieldChanges";

interface Shape {
  kind: Kind;
  managedBy: string;
  mode?: string;
}

const SHAPES: Shape[] = [
  ...CLUSTER_SHAPES,
  { kind: "sessionJob", managedBy: "pulumi" },
  { kind: "sessionJob", managedBy: "operator" },
];

const OWN_DIRECTORIES = keys({
  "execution.checkpointing.dir": "s3://state/checkpoints",
  "execution.checkpointing.savepoint-dir": "s3://state/savepoints",
  "high-availability.type": "kubernetes",
  "high-availability.storageDir": "s3://state/ha",
});
const OF_STATE = /^(storage|name|restore|savepoints|onDelete|operatorConfiguration|job\.(upgradeMode|state))/;
const OF_SIZE = /\.(replicas|parallelism)$/;

/** Other arguments, and the fields whose effect may depend on them. */
const BACKGROUNDS: [Args, RegExp][] = [
  [{}, /./],
  [{ storage: STORAGE }, OF_STATE],
  [OWN_DIRECTORIES, OF_STATE],
  [{ taskManager: { replicas: 4 } }, OF_SIZE],
  [keys({ "scheduler-mode": "reactive" }), OF_SIZE],
];

function merged(base: unknown, over: unknown): unknown {
  if (!isPlainObject(base) || !isPlainObject(over)) return over;
  const entries = Object.entries(over).map(([key, value]) => [key, merged(base[key], value)]);
  return { ...base, ...Object.fromEntries(entries) };
}

function argumentsOf({ kind, managedBy, mode }: Shape): Args {
  const job = kind === "sessionCluster" ? undefined : { jarURI: "https://example.com/orders.jar" };
  return kind === "sessionJob" ? { job, cluster: { name: "shared", managedBy } } : { job, managedBy, mode };
}

/** One spec for each value and one without the field, as far as the rules allow them. */
function specsFor(shape: Shape, background: Args, { field, values, beside = {} }: FieldChange): Spec[] {
  const base = [background, beside].reduce(merged, argumentsOf(shape)) as Args;
  const path = field.split(".");
  const withValues = values.map((value) => withValueAt(base, path, value));
  const without = valueAt(base, path) === undefined ? [base] : [];
  return [...withValues, ...without]
    .map((args) => parsed(args, shape.kind))
    .filter(({ findings }) => findings.every(({ severity }) => severity !== "error"))
    .map(({ spec }) => spec);
}

const TRIALS = SHAPES.flatMap((shape) =>
  BACKGROUNDS.flatMap(([background, fields]) =>
    FIELD_CHANGES.filter(({ field }) => fields.test(field)).map((change) => ({
      shape,
      field: change.field,
      title: `${change.field} beside ${JSON.stringify(background)}`,
      specs: specsFor(shape, background, change),
    })),
  ),
).filter(({ specs }) => specs.length > 1);

const revision = (spec: Spec): string => revisionOf(spec, render(spec));

/** All that a rollout compares to decide on a restart, but for restores and the nonce. */
function versionOf(spec: Spec): string {
  const objects = render(spec);
  return digest([restartRevisionOf(spec, objects) ?? revisionOf(spec, objects), targetOf(spec)]);
}

function disagreementsAmong(specs: Spec[]): string[] {
  const versions = new Map(specs.map((spec) => [spec, versionOf(spec)]));
  return specs.flatMap((before) =>
    specs.flatMap((after) => {
      const hasNewNonce = after.restartNonce !== undefined && after.restartNonce !== before.restartNonce;
      const restarts = hasNewNonce || versions.get(before) !== versions.get(after);
      const isListed = restartingFields(before, after).length > 0;
      if (restarts === isListed) return [];
      return restarts ? "restarts, and is not listed" : "is listed, and does not restart";
    }),
  );
}

describe.each(SHAPES)("%j", (shape) => {
  const trials = TRIALS.filter((trial) => trial.shape === shape);

  test("a field is listed as restarting exactly when it restarts", () => {
    const faults = trials.flatMap(({ title, specs }) => disagreementsAmong(specs).map((fault) => `${title} ${fault}`));
    expect([...new Set(faults)]).toEqual([]);
  });

  test("the revision is the same without the fields that never shape it", () => {
    const isSame = (spec: Spec): boolean => {
      const rest = withOnlyRevisionFields(spec);
      return rest === spec || revision(rest) === revision(spec);
    };
    expect(trials.filter(({ specs }) => !specs.every(isSame)).map(({ title }) => title)).toEqual([]);
  });

  test("a field that shapes no object changes none", () => {
    const changing = trials
      .filter(({ field }) => shapesNoObject(field.split(".")))
      .filter(({ specs }) => new Set(specs.map((spec) => digest(render(spec)))).size > 1);
    expect(changing.map(({ title }) => title)).toEqual([]);
  });
});

/** A local file, and the parts of a pod, count as one value. */
function fieldsOf(schema: z.core.JSONSchema.JSONSchema, path: string[] = []): string[] {
  const inner = [schema, ...(schema.anyOf ?? [])].flatMap(({ properties = {} }) => Object.entries(properties));
  const isOneValue = inner.length === 0 || inner.some(([key]) => key === "sha256") || path.at(-2) === "podTemplate";
  if (isOneValue) return [path.join(".")];
  return inner.flatMap(([key, field]) => fieldsOf(field as typeof schema, [...path, key]));
}

test("every argument has been tried", () => {
  const fields = Object.values(SCHEMAS).flatMap((schema) => fieldsOf(z.toJSONSchema(schema, { io: "input" })));
  const tried = new Set(TRIALS.map(({ field }) => field));
  // A component reads that file into job.sql.script.
  expect([...new Set(fields)].filter((field) => !tried.has(field))).toEqual(["job.sql.file"]);
});

test.each(["pulumi", "operator"] as const)(
  "under %s, unknown labels and the like leave the revision known",
  (managedBy) => {
    const known = specOf({ managedBy });
    const { spec, omitted } = parsed({
      managedBy,
      labels: { team: UNKNOWN },
      annotations: UNKNOWN,
      wait: { timeout: UNKNOWN },
      onDelete: UNKNOWN,
      restore: { id: UNKNOWN, from: UNKNOWN },
      serviceAccount: { annotations: { role: UNKNOWN } },
    });
    const rest = withOnlyRevisionFields(spec);
    expect([holdsUnknown(spec), holdsUnknown(rest)]).toEqual([true, false]);
    expect(omitted.map((path) => mayShapeRevision(path, managedBy))).toEqual([false, false]);
    expect(revision(rest)).toBe(revision(known));
  },
);

test.each([[["job"]], [["image"]], [["job", "upgradeMode"]], [["serviceAccount"]], [["constructor"]]])(
  "%j may shape the revision",
  (path) => {
    expect(mayShapeRevision(path, "pulumi")).toBe(true);
  },
);
