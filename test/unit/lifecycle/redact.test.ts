import { redact } from "../../../sdk/lifecycle/failure";

test("hides every occurrence, taking the secret as plain text", () => {
  expect(redact("a.*$& and a.*$&, not abcde", ["a.*$&"])).toBe("[secret] and [secret], not abcde");
});

test("hides all of a secret that holds another", () => {
  expect(redact("key=hunter2-extended", ["hunter2", "hunter2-extended"])).toBe("key=[secret]");
});

test("hides a single line of a secret that has several", () => {
  expect(redact("bad line: bWlkZGxl", ["-----BEGIN\r\n  bWlkZGxl\r\n-----END"])).toBe("bad line: [secret]");
});

test("leaves alone what is too short to be told from ordinary text", () => {
  expect(redact("1 of 1 tasks", ["1", ""])).toBe("1 of 1 tasks");
});
