import fc from "fast-check";
import { desiredOf } from "../../../sdk/machine/desired";
import { finalFolderOf, foldersOf, jobIdFor } from "../../../sdk/storage/layout";
import { parseFindings } from "../../../sdk/storage/search";
import { SearchQueue } from "../../../sdk/storage/searchQueue";
import { application, sessionJob, STORAGE } from "../spec/arguments";

const desired = desiredOf(application(STORAGE).spec, "v1");
const found = (path) => ({ newest: { path, time: 10 }, times: new Map() });

test("in shared directories a job finds its own state and never a neighbour's", () => {
  const locations = { checkpoints: "s3://shared/c", savepoints: "s3://shared/s/" };
  const names = fc.uniqueArray(fc.stringMatching(/^[a-z]{1,8}$/), { minLength: 2, maxLength: 2 });
  const property = fc.property(
    names,
    fc.stringMatching(/^[0-9a-f]{32}$/),
    fc.boolean(),
    (pair, random, isApplication) => {
      const [own, other] = pair.map((name) => ({
        ...desiredOf((isApplication ? application() : sessionJob()).spec, "").target,
        name,
      }));
      const [checkpoints, savepoints] = foldersOf({ target: own, locations }).map(
        ({ pattern }) => new RegExp(`^(${pattern})$`),
      );
      const matches = (target) => {
        const id = jobIdFor(target, random);
        return [
          checkpoints.test(id),
          savepoints.test(`savepoint-${id.slice(0, 6)}-0a1b`),
          savepoints.test(finalFolderOf(target, ["a"])),
        ];
      };
      expect([matches(own), matches(other)]).toEqual([
        [true, true, true],
        [false, false, false],
      ]);
    },
  );
  fc.assert(property, { seed: 1 });
});

test("the names in storage never change", () => {
  expect([jobIdFor(desired.target, "0".repeat(32)), finalFolderOf(desired.target, ["restore:1"])]).toEqual([
    "cda5f900000000000000000000000000",
    "final-cda5f9-578f7e",
  ]);
});

test("an answer that was cut off is a failure", () => {
  const search = { folders: [], paths: ["s3://a", "s3://b"] };
  expect(parseFindings("path 5 1\nnewest 7 s3://c d\nend\n", search)).toEqual({
    found: { newest: { path: "s3://c d", time: 7 }, times: new Map([["s3://b", 5]]) },
  });
  for (const message of ["", "path 5 1\n"]) expect(parseFindings(message, search)).toHaveProperty("failure");
});

test("many new session jobs share one search, and each searches alone once there is state", async () => {
  for (const [withState, searches] of [
    [undefined, 1],
    ["b", 4],
  ]) {
    const queue = new SearchQueue();
    const run = jest.fn(async ({ folders }) => ({
      found: folders.some(({ path }) => path === withState) ? found("state") : { times: new Map() },
    }));
    const results = await Promise.all(
      ["a", "b", "c"].map((path) => queue.search({ folders: [{ path, pattern: "" }], paths: [] }, run)),
    );
    expect(results.map((result) => result.found.newest?.path)).toEqual([undefined, withState && "state", undefined]);
    expect(run).toHaveBeenCalledTimes(searches);
  }
});
