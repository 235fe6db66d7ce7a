// The rules' verdicts on values against Flink's own. Needs a JDK, and pip to fetch the jars.
import { execFileSync } from "node:child_process";
import * as path from "node:path";
import fc from "fast-check";
import RELEASES from "../../scripts/flink-releases.json";
import { keys, on, sessionCluster } from "../unit/spec/arguments";
import { useScratchDirectory } from "../unit/support/scratchDirectory";

const scratch = useScratchDirectory();
const scripts = path.resolve(__dirname, "../../scripts");

type Case = [mode: "read" | "run", configuration: Record<string, string>];

const each = (mode: Case[0], key: string, values: string[], others = {}) =>
  values.map((value): Case => [mode, { ...others, [key]: value }]);
const ofCheckpoints = (name: string, values: string[], others = {}) =>
  each("run", `execution.checkpointing.${name}`, values, { "execution.checkpointing.interval": "1 s", ...others });
const ofStrategy = (strategy: string, name: string, ...values: string[]) =>
  each("run", `restart-strategy.${strategy}.${name}`, values, { "restart-strategy.type": strategy });
const ofRocksDb = (name: string, ...values: string[]) =>
  each("run", `state.backend.rocksdb.${name}`, values, { "state.backend.type": "rocksdb" });

const pieces = fc.constantFrom("a", "b", "c:d", "e: f", ":", ",", ";", "'", "'g:h'", '"', " ", "{", "}", "[", "]");
const texts = fc
  .sample(fc.array(pieces, { minLength: 1, maxLength: 6 }), { numRuns: 2000, seed: 1 })
  .map((parts) => parts.join("").trim())
  .filter(Boolean);

const CASES = [
  ...each("read", "pipeline.global-job-parameters", texts),
  ...each("read", "pipeline.classpaths", texts),
  ...each("read", "table.local-time-zone", ["UTC", "GMT+8", "GMT-03:30", "Asia/Kolkata", "Etc/GMT+1", "CET", "Japan"]),
  ...each("read", "table.local-time-zone", ["UTC+8", "+08:00", "CST", "PST", "asia/shanghai", "Asia/Beijing", "utc"]),
  ...ofCheckpoints("interval", ["0", "9", "10"]),
  ...ofCheckpoints("timeout", ["9 ms"]),
  ...ofCheckpoints("max-concurrent-checkpoints", ["0", "2"]),
  ...ofCheckpoints("max-concurrent-checkpoints", ["2"], { "execution.checkpointing.unaligned": "true" }),
  ...ofCheckpoints("tolerable-failed-checkpoints", ["-1", "2147483648"]),
  ...ofCheckpoints("interval-during-backlog", ["0", "500 ms"]),
  ...each("run", "parallelism.default", ["0", "-2"]),
  ...each("run", "pipeline.max-parallelism", ["0", "-1", "32769"]),
  ...each("run", "restart-strategy.type", ["fixed_delay", "FailureRate", "no-restart"]),
  ...ofStrategy("fixed-delay", "attempts", "-1", "0"),
  ...ofStrategy("failure-rate", "max-failures-per-interval", "0"),
  ...ofStrategy("failure-rate", "failure-rate-interval", "0 s"),
  ...ofStrategy("exponential-delay", "initial-backoff", "0"),
  ...ofStrategy("exponential-delay", "max-backoff", "999 ms"),
  ...ofStrategy("exponential-delay", "backoff-multiplier", "1"),
  ...ofStrategy("exponential-delay", "jitter-factor", "1.1"),
  ...ofStrategy("exponential-delay", "reset-backoff-threshold", "0"),
  ...each("run", "heartbeat.interval", ["0", "50001"]),
  ...each("run", "heartbeat.timeout", ["9999", "10000"]),
  ...each("run", "heartbeat.rpc-failure-threshold", ["0", "-1"]),
  ...each("run", "taskmanager.registration.timeout", ["Inf"]),
  ...each("run", "taskmanager.memory.segment-size", ["48kb", "2kb"]),
  ...each("run", "cleanup-strategy.type", ["never", "OFF"]),
  ...each("run", "jobmanager.execution.failover-strategy", ["individual", "Full"]),
  ...each("run", "classloader.resolve-order", ["parent_first"]),
  ...ofRocksDb("predefined-options", "flash_ssd_optimized", "FLASH_SSD_OPTIMIZED"),
  ...ofRocksDb("memory.write-buffer-ratio", "1"),
  ...ofRocksDb("memory.high-prio-pool-ratio", "0"),
  ...["thread.num", "writebuffer.count", "writebuffer.number-to-merge", "writebuffer.size", "block.blocksize"].flatMap(
    (name) => ofRocksDb(name, "0"),
  ),
];

function askFlink(release: string): string[] {
  const home = execFileSync(path.join(scripts, "flink-jars"), [release], { encoding: "utf8" }).trim();
  const lines = CASES.map(([mode, configuration]) =>
    [mode, ...Object.entries(configuration).map((pair) => pair.join("="))].join("\t"),
  );
  const opens = ["lang", "util"].map((name) => `--add-opens=java.base/java.${name}=ALL-UNNAMED`);
  // Flink's tasks cannot load the classes of a source file that Java runs directly.
  const classPath = ["-cp", [`${home}/lib/*`, scratch.path].join(path.delimiter)];
  execFileSync("javac", [
    "-proc:none",
    "-Xlint:all,-path",
    "-Werror",
    ...classPath,
    "-d",
    scratch.path,
    `${scripts}/TrySettings.java`,
  ]);
  const args = ["-XX:TieredStopAtLevel=1", ...opens, ...classPath, "TrySettings"];
  const output = execFileSync("java", args, { input: lines.join("\n"), encoding: "utf8", maxBuffer: 2 ** 28 });
  return output.split("\n").filter((line) => /^(accepted$|refused )/.test(line));
}

test.each(RELEASES)(
  "the rules refuse the values that Flink %s does",
  (release) => {
    const answers = askFlink(release);
    expect(answers).toHaveLength(CASES.length);
    const differences = CASES.flatMap(([, configuration], index) => {
      const { findings } = sessionCluster({ ...on(release), ...keys(configuration) });
      const isRefused = findings.some(({ severity }) => severity === "error");
      return isRefused === answers[index].startsWith("refused")
        ? []
        : `${JSON.stringify(configuration)} ${answers[index]}`;
    });
    expect(differences).toEqual([]);
  },
  600_000,
);
