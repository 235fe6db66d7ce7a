import { describe as describeFinding } from "../../../policies/message";

test.each([
  ["env.java.opts.all", "-Ddb.password=hunter2"],
  ["db.passwd", "hunter2"],
  ["my.url", "https://user:hunter2 x@example.com/job.jar"],
])("a finding on a manifest does not print the secret in %s", (key, value) => {
  const finding = { path: ["flinkConfiguration", key], value, problem: "It is wrong.", fix: "Correct it." };
  expect(describeFinding(finding, true)).not.toContain("hunter2");
});
