// The rehearsal's jar on each Flink release, against checkpoints that the release has written. Needs a JDK, and pip.
import { execFileSync, spawn } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import RELEASES from "../../scripts/flink-releases.json";
import { judgeRehearsal } from "../../sdk/check/judgeRehearsal";
import { encodeRequest, parseReport, REHEARSAL_CLASS, REHEARSAL_JAR } from "../../sdk/render/rehearsal";
import { redact } from "../../sdk/spec/redact";
import { formatFault } from "../../sdk/status/condition";
import { application } from "../unit/spec/arguments";
import { eventually } from "../unit/support/eventually";

const checkout = path.resolve(__dirname, "../..");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "rehearsal-"));
const JAVA = [
  "-XX:TieredStopAtLevel=1",
  ...["lang", "util"].map((name) => `--add-opens=java.base/java.${name}=ALL-UNNAMED`),
];

jest.setTimeout(600_000);
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }));

class Flink {
  private readonly folder: string;
  private readonly libraries: string;
  private readonly env: NodeJS.ProcessEnv;

  constructor(release: string) {
    const home = execFileSync(path.join(checkout, "scripts/flink-jars"), [release], { encoding: "utf8" }).trim();
    this.folder = fs.mkdtempSync(path.join(scratch, release));
    this.libraries = `${home}/lib/*`;
    this.env = { ...process.env, FLINK_CONF_DIR: this.folder };
    const settings = `execution.checkpointing.interval: 200 ms\nstate.checkpoints.dir: file://${this.file("checkpoints")}\nparallelism.default: 1\n`;
    for (const name of ["flink-conf.yaml", "config.yaml"]) fs.writeFileSync(this.file(name), settings);
    fs.writeFileSync(this.file("rehearsal.jar"), Buffer.from(REHEARSAL_JAR, "base64"));
    const sources = [path.join(checkout, "lab/image/Counter.java"), path.join(__dirname, "RunLocally.java")];
    execFileSync("javac", ["-proc:none", "-nowarn", "-cp", this.libraries, "-d", this.file("classes"), ...sources]);
    execFileSync("jar", ["--create", "--file", this.file("job.jar"), "-e", "Counter", "-C", this.file("classes"), "."]);
  }

  private file(name: string): string {
    return path.join(this.folder, name);
  }

  /** Runs the counter job until it has counted and then taken a checkpoint. Returns its folder of checkpoints. */
  async writeState(): Promise<string> {
    const classPath = [this.file("classes"), this.libraries].join(path.delimiter);
    const job = spawn("java", [...JAVA, "-cp", classPath, "RunLocally"], { env: this.env });
    let output = "";
    job.stdout.on("data", (chunk) => (output += chunk));
    await eventually(() => expect(output).toContain("count=20")).finally(() => job.kill("SIGKILL"));
    return `file://${path.join(this.file("checkpoints"), fs.readdirSync(this.file("checkpoints"))[0])}`;
  }

  rehearse(request: object) {
    const classPath = [this.file("rehearsal.jar"), this.libraries].join(path.delimiter);
    const encoded = encodeRequest({ jar: this.file("job.jar"), libraries: this.file("none"), states: [], ...request });
    const args = [...JAVA, "-cp", classPath, REHEARSAL_CLASS, encoded, this.file("report")];
    execFileSync("java", args, { env: this.env, stdio: "pipe" });
    return parseReport(fs.readFileSync(this.file("report"), "utf8"))!;
  }
}

function verdictOf(report, job = {}, old = undefined): string {
  const { refusal, warnings } = judgeRehearsal(
    { report, secrets: { redact } },
    application({ job }).spec,
    old && { report: old },
  );
  return refusal ? `Refused: ${formatFault(refusal)}` : warnings.join("\n");
}

describe.each(RELEASES)("on Flink %s", (release) => {
  let flink: Flink;
  let states: string[];
  beforeAll(async () => {
    flink = new Flink(release);
    states = [await flink.writeState()];
  });
  const verdict = (request: object) => verdictOf(flink.rehearse({ states, ...request }));

  test("a version that fits passes, also when it is rescaled", () => {
    const report = flink.rehearse({ states, configuration: { "parallelism.default": "3" } });
    expect(report).toMatchObject({ main: "executed", misfits: [], flinkVersion: release });
  });

  test("a main() that throws is refused with its exception", () => {
    expect(verdict({ args: ["fail-main"] })).toMatch(
      /^Refused: .*main\(\) threw[^]*asked to fail in main\n.*Counter\.main/,
    );
  });

  test("a class that is not there is refused", () => {
    expect(verdict({ entryClass: "ounter" })).toMatch(/^Refused: Flink cannot find the job's main class/);
  });

  test("an operator that is gone is named, and allowNonRestoredState lets it go", () => {
    const report = flink.rehearse({ states, args: ["new-uid"] });
    const old = flink.rehearse({ states, operatorsToName: report.misfits?.map(({ id }) => id) });
    expect(verdictOf(report, {}, old)).toMatch(/^Refused: [^]*"Map" \(uid "count"\) has state, and is gone/);
    expect(verdictOf(report, { allowNonRestoredState: true }, old)).toMatch(/^"Map" \(uid "count"\).* is dropped/);
  });

  test.each([
    [{ "pipeline.max-parallelism": "256" }, /uid "count"\) has a maximum parallelism of 256[^]*back to 128/],
    [{ "parallelism.default": "200" }, /uid "count"\) has a parallelism of 200[^]*to 128 or less/],
  ])("%j is refused", (configuration, message) => {
    expect(verdict({ configuration })).toMatch(message);
  });
});

test("the newest Flink takes the oldest one's state, but not the other way round", async () => {
  const [oldest, newest] = [RELEASES[0], RELEASES.at(-1)!].map((release) => new Flink(release));
  expect(newest.rehearse({ states: [await oldest.writeState()] })).toMatchObject({ misfits: [] });
  const report = oldest.rehearse({ states: [await newest.writeState()] });
  expect(verdictOf(report)).toMatch(/^Refused: The job's state was written by a newer Flink/);
});
