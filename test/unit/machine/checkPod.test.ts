// Only the first start of a stateless job goes without the check pod.
import { check } from "../../../sdk/machine/check";
import { desiredOf } from "../../../sdk/machine/desired";
import { application, STORAGE } from "../spec/arguments";
import { launchOf, observed, OWNER, ready, recordAt, stoppedAt } from "../support/records";

const stateless = desiredOf(application({ job: { upgradeMode: "stateless" } }).spec, "v1");
const unwatched = desiredOf(application({ job: { upgradeMode: "stateless" }, wait: { for: "nothing" } }).spec, "v1");
const statelessWith = (job: object) => desiredOf(application({ job: { upgradeMode: "stateless", ...job } }).spec, "v1");
const downloaded = statelessWith({ jarURI: "https://example.com/job.jar" });
const python = statelessWith({ jarURI: undefined, python: { module: "job" } });
const stateful = desiredOf(application(STORAGE).spec, "v1");
const running = recordAt(ready(launchOf(stateless)));
const unused = stoppedAt({ kind: "none" });

test.each([
  ["the first start of a stateless job", true, stateless, unused, []],
  ["the first start of a stateful job", false, stateful, unused, []],
  ["a first start that is not waited for", false, unwatched, unused, []],
  ["the first start of a jar that Flink downloads", false, downloaded, unused, []],
  ["the first start of a Python job", false, python, unused, []],
  ["an upgrade", false, stateless, running, []],
  ["a move from a name under which the job runs", false, stateless, unused, [{ record: running }]],
  ["the start after one that failed", false, stateless, recordAt({ ...running.progress, step: "failed" }), []],
])("%s skips the check pod: %s", (_, skipsCheckPod, desired, record, previous) => {
  const decision = check(record, { for: "rollout", owner: OWNER, desired }, observed({ previous }));
  expect(decision?.action).toMatchObject({ do: "check", skipsCheckPod });
});
