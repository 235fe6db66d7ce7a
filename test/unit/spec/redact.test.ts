import fc from "fast-check";
import { redact, redactorOf } from "../../../sdk/spec/redact";

const without = (secrets: string[], text: string) => redactorOf(secrets)(text);

test("hides every occurrence, taking the secret as plain text", () => {
  expect(without(["a.*$&"], "a.*$& and a.*$&, not abcde")).toBe("[secret] and [secret], not abcde");
});

test("hides all of two secrets that hold or overlap each other", () => {
  expect(without(["hunter2", "hunter2-extended"], "got hunter2-extended")).toBe("got [secret]");
  expect(without(["abcdef", "defghi"], "got abcdefghi")).toBe("got [secret]");
});

test("hides a single line of a secret that has several, and keeps the lines of the text", () => {
  const key = "-----BEGIN\r\n  bWlkZGxl\r\n-----END";
  expect(without([key], "bad line: bWlkZGxl")).toBe("bad line: [secret]");
  expect(without(["first\nsecond"], "a first\nsecond b")).toBe("a [secret]\n[secret] b");
});

test("hides the password of a secret JAAS line or URL on its own", () => {
  const secrets = ['Login required username="app" password="hunter2";', "postgres://app:hunter3@db/orders"];
  expect(without(secrets, "neither hunter2 nor hunter3 is right")).toBe("neither [secret] nor [secret] is right");
});

test("leaves alone what is too short to be told from ordinary text", () => {
  expect(without(["1", ""], "1 of 1 tasks")).toBe("1 of 1 tasks");
});

test("a secret that is also the name of a package leaves a stack trace readable", () => {
  const frames = "\n\tat org.apache.flink.Task.run(Task.java:1)";
  expect(without(["flink"], `org.apache.flink.util.FlinkException: user flink is unknown${frames}`)).toBe(
    `org.apache.flink.util.FlinkException: user [secret] is unknown${frames}`,
  );
});

test("hides a secret however it is escaped", () => {
  const secret = `p"a'ß\\ w/d+`;
  const spellings = [JSON.stringify(secret).slice(1, -1), encodeURIComponent(secret), secret.replace("'", "''")];
  for (const spelling of [...spellings, "p%22a%27%C3%9F%5C+w%2Fd%2B", Buffer.from(secret).toString("base64")])
    expect(without([secret], `<${spelling}>`)).toBe("<[secret]>");
});

test("hides whatever piece of twelve characters or more someone else has cut out of a secret", () => {
  const secrets = fc.string({
    unit: fc.constantFrom(..."abcXYZ019+/=$.*\\\"' é"),
    minLength: 40,
    maxLength: 900,
    size: "max",
  });
  const property = fc.property(secrets, fc.nat(), fc.nat(), (inner, from, more) => {
    const secret = `a${inner}z`;
    const start = from % (secret.length - 12);
    expect(without([secret], `<${secret.slice(start, start + 12 + (more % 900))}>`)).toBe("<[secret]>");
  });
  fc.assert(property, { seed: 7, numRuns: 100 });
});

test("hides all of a very large secret", () => {
  const store = Array.from({ length: 20_001 }, (_, index) => index.toString(36)).join("-");
  expect(without([store], `<${store}>`)).toBe("<[secret]>");
});

test("hides what looks like a secret without knowing it, and the query of any download", () => {
  expect(redact("No driver for jdbc:mysql://db/a?user=app&password=hunter2&ssl=true")).toBe(
    "No driver for jdbc:mysql://db/a?user=app&password=[secret]&ssl=true",
  );
  expect(redact("404: https://ci:hunter2@jars/job.jar?t=hunter3 is gone")).toBe(
    "404: https://ci:[secret]@jars/job.jar?[secret] is gone",
  );
});

test.each([
  "a",
  "a.",
  " ",
  "\n",
  "://a:",
  "password=",
  'password="',
  "password: |\n",
  "--token ",
  "${",
  "Bearer ",
  "eyJ",
  "curl ",
  "'",
])("takes time in line with the size of a text full of %j", (unit) => {
  const started = process.cpuUsage();
  without(["hunter2"], unit.repeat(300_000 / unit.length));
  expect(process.cpuUsage(started).user).toBeLessThan(3_000_000);
});
