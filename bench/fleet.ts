// Two stacks that hold the same Kubernetes objects: many suspended applications, and their objects written out.
import * as fs from "node:fs";
import * as path from "node:path";
import type { Sandbox } from "../test/support/sandbox";
import type { Stack, State } from "../test/support/stack";
import { timed, UP } from "./command";
import { CLUSTER, jobOf, writeByHand } from "./programs";

export type Manager = "pulumi" | "operator";

export interface Fleet {
  managed: Stack;
  byHand: Stack;
  /** The objects written out, and as many other resources as the library has, all empty. It shows what Pulumi alone costs. */
  padded(): Promise<Stack>;
  /** What the first stack's state holds beyond the second's, for each job. */
  extraKilobytes: number;
  /** The part of that which is in other resources than the Kubernetes objects. */
  ownKilobytes: number;
}

type Resource = NonNullable<State["deployment"]["resources"]>[number];

const isObject = ({ type }: Resource): boolean => type.startsWith("kubernetes:");

/** What differs for objects written by hand. They are taken to have none of it, so all of it counts as the library's. */
const UNCOUNTED = { dependencies: undefined, propertyDependencies: undefined, stackTrace: undefined };

/** The state that an `up` of the objects alone would leave, which is quicker made than run. */
function withObjectsOnly(state: State, [from, to]: string[]): State {
  const resources = state.deployment.resources ?? [];
  const parent = resources.find(({ type }) => type === "pulumi:pulumi:Stack")?.urn;
  const kept = resources
    .filter(({ type }) => !/flink:(index:|Claim|Rollout|Job)|pulumi-nodejs/.test(type))
    .map((one) =>
      isObject(one) ? { ...one, ...UNCOUNTED, urn: one.urn.replace(/flink:index:\w+\$/, ""), parent } : one,
    );
  const text = JSON.stringify({ ...state, deployment: { ...state.deployment, resources: kept } });
  return JSON.parse(text.replaceAll(from, to)) as State;
}

function declaration({ type, urn, inputs }: Resource): string {
  const Class = type.includes("flink.apache.org") ? "apiextensions.CustomResource" : classOf(type);
  return `new k8s.${Class}("${urn.split("::").at(-1)}", ${JSON.stringify(inputs)});`;
}

function classOf(type: string): string {
  const [, group, version, kind] = /^kubernetes:(\w+)[^/]*\/(\w+):(\w+)$/.exec(type) ?? [];
  return `${group}.${version}.${kind}`;
}

const emptyResources = (size: number): string => `
  const { ComponentResource, CustomResource } = require("@pulumi/pulumi");
  const __provider = "exports.handler = () => ({ create: () => ({ id: 'id' }), diff: () => ({ changes: false }) });";
  for (let i = 0; i < ${size}; i++) {
    const parent = new ComponentResource("bench:index:Empty", "empty-" + i);
    for (const type of ["Claim", "Rollout", "Finalizer", "Job"])
      new CustomResource("pulumi-nodejs:dynamic/bench:" + type, "empty-" + i, { __provider }, { parent });
  }`;

/** A stack with the same objects as `state`, written out, and `more` after them. */
async function writeOut(box: Sandbox, state: State, names: string[], more = ""): Promise<Stack> {
  const stack = await box.addStack(names[1]);
  const objectsOnly = withObjectsOnly(state, names);
  const file = path.join(stack.folder, "state.json");
  fs.writeFileSync(file, JSON.stringify(objectsOnly));
  await stack.pulumi("stack", "import", "--file", file);
  const declarations = (objectsOnly.deployment.resources ?? []).filter(isObject).map(declaration);
  writeByHand(stack, box.namespace, [...declarations, more].join("\n"));
  stack.env.PULUMI_SKIP_CHECKPOINTS = "true";
  if (more) await timed(stack, UP);
  return stack;
}

export async function createFleet(box: Sandbox, managedBy: Manager, size: number): Promise<Fleet> {
  const names = ["ours", "hand", "pads"].map((prefix) => `${prefix}-${managedBy}-${size}`);
  const managed = await box.addStack(names[0]);
  const args = { ...CLUSTER, managedBy, job: { ...jobOf(1), state: "suspended" }, wait: { for: "nothing" } };
  managed.write(`for (let i = 0; i < ${size}; i++)
    new FlinkApplication("${managedBy}-${size}-" + i, { namespace, ...${JSON.stringify(args)} });`);
  // Otherwise the whole state is written again after each step.
  managed.env.PULUMI_SKIP_CHECKPOINTS = "true";
  await timed(managed, [...UP, "--parallel=64"]);

  const state = await managed.exportState();
  const byHand = await writeOut(box, state, names);
  const padded = (): Promise<Stack> => writeOut(box, state, [names[0], names[2]], emptyResources(size));
  const extraBytes = JSON.stringify(state).length - JSON.stringify(withObjectsOnly(state, names)).length;
  const ownBytes = JSON.stringify(state.deployment.resources?.filter((one) => !isObject(one))).length;
  return { managed, byHand, padded, extraKilobytes: extraBytes / size / 1000, ownKilobytes: ownBytes / size / 1000 };
}
