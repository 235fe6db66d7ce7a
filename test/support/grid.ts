import { eventually, image, JAR_URI, localJar, ok, sandbox, SMALL, type Flink, type Sandbox } from ".";
import type { Needs } from "./lab";

export interface Cell {
  /** "session" covers two cells: the cluster and its job. */
  kind: "application" | "session";
  managedBy: "pulumi" | "operator";
  mode: "native" | "standalone";
  flink: Flink;
  /** The upgrade also moves to this version. */
  upgradeTo?: Flink;
  kubernetes?: Needs["kubernetes"];
}

const AWKWARD = ["a b", "it's", '"q"', "x;y", "$(X)", "007", "--host"];

function argumentsFor({ managedBy, mode, flink }: Cell): string[] {
  if (managedBy === "operator") return ["plain"];
  // Native mode passes arguments through the configuration file, whose syntax before 1.19 cannot hold these two.
  const carriesAll = mode === "standalone" || (flink !== "1.17" && flink !== "1.18");
  return carriesAll ? [...AWKWARD, "a#b", ""] : AWKWARD;
}

async function jarFor({ kind, managedBy, mode, flink }: Cell, { kube }: Sandbox): Promise<object> {
  if (kind === "session") {
    return managedBy === "pulumi" ? { jar: localJar(flink) } : { jarURI: await kube.serveJar(localJar(flink)) };
  }
  // Before 1.19, a standalone JobManager reads the class only from the manifest of a jar in usrlib.
  const needsClass = mode === "standalone" && (managedBy === "operator" || flink === "1.17" || flink === "1.18");
  return { jarURI: JAR_URI, ...(needsClass && { entryClass: "Counter" }) };
}

function program({ kind, managedBy, mode }: Cell, flink: Flink, job: object): string {
  const cluster = JSON.stringify({ managedBy, mode, image: image(flink), storage: { claimName: "state" }, ...SMALL });
  const resources =
    kind === "application"
      ? `const job = new FlinkApplication("counter", { namespace, ...${cluster}, job: ${JSON.stringify(job)} });`
      : `const cluster = new FlinkSessionCluster("shared", { namespace, ...${cluster} });
         const job = new FlinkSessionJob("counter", { cluster, job: ${JSON.stringify(job)} });`;
  return `${resources}\nexports.jobId = job.jobId;\nexports.phase = job.phase;`;
}

/** Create, stateful upgrade and destroy. */
export async function runCell(cell: Cell): Promise<void> {
  const { kind, managedBy, mode, flink, upgradeTo = flink, kubernetes } = cell;
  const needs = { flink: [flink, upgradeTo], kubernetes, operator: managedBy === "operator" };
  const box = await sandbox(`${managedBy}-${mode}-${kind}`, needs);
  const { stack, kube, counter } = box;
  const cluster = kind === "application" ? "counter" : "shared";
  const jar = await jarFor(cell, box);

  const deploy = async (version: Flink, args: string[]) => {
    stack.write(program(cell, version, { ...jar, args }));
    const { outputs } = ok(await stack.up());
    expect(outputs.phase).toBe("running");
    expect(await kube.runningJobs(cluster)).toEqual([outputs.jobId]);
    expect(await counter.args()).toEqual(args);
    return kube.podUids("component=jobmanager");
  };

  const jobManagers = await deploy(flink, argumentsFor(cell));
  const before = await counter.read();
  expect(before.first).toBe(1);

  const jobManagersAfter = await deploy(upgradeTo, [...argumentsFor(cell), "second"]);
  await counter.expectContinued(before);
  if (kind === "session" && upgradeTo === flink) expect(jobManagersAfter).toEqual(jobManagers);
  const config = await kube.rest<Record<string, string>>(cluster, "/config");
  expect(config["flink-version"]).toContain(`${upgradeTo}.`);

  ok(await stack.destroy());
  // Kubernetes collects owned objects a moment after their owner.
  const left = async () => (await kube.objects()).filter((name) => !/^ConfigMap\/.*-record$/.test(name));
  await eventually("an empty namespace", async () => (await left()).length === 0, 45).catch(() => undefined);
  expect(await left()).toEqual([]);
}

/** Declares the test of one cell. */
export function testCell(cell: Cell): void {
  const flink = [cell.flink, cell.upgradeTo].filter(Boolean).join(" to ");
  const kubernetes = cell.kubernetes ? `, Kubernetes ${cell.kubernetes}` : "";
  test(`${cell.managedBy} ${cell.mode} ${cell.kind}, Flink ${flink}${kubernetes}`, () => runCell(cell));
}
