import fc from "fast-check";
import { sweep } from "../../../sdk/artifacts/storeCleanUp";
import { formatUse, parseUse, settleUses, unprovenJobs, usesOf, type Use } from "../../../sdk/artifacts/storeUses";

const ORDERS = { namespace: "shop", name: "orders" };
const OTHER = { namespace: "shop", name: "report.v2" };

function settled(uses: Use[], files: string[]): Use[] {
  const { add, remove } = settleUses(uses, ORDERS, files);
  return [...uses.filter((use) => !remove.includes(use)), ...add];
}

test("a use's name is contract", () => {
  const [use] = usesOf(OTHER, "current", ["ab12"]);
  expect(formatUse(use)).toBe("ab12_current_shop_report.v2");
  expect(parseUse(formatUse(use))).toEqual(use);
});

test("after any versions, failed or not, the last two that passed are held, and nothing else once one has", () => {
  const version = fc.record({ files: fc.subarray(["a", "b", "c", "d"], { minLength: 1 }), passes: fc.boolean() });
  fc.assert(
    fc.property(fc.array(version), (versions) => {
      const others = usesOf(OTHER, "current", ["a"]);
      let uses = others;
      const passed: string[][] = [];
      for (const { files, passes } of versions) {
        uses = [...uses, ...usesOf(ORDERS, "tried", files)];
        if (passes) uses = settled(uses, files);
        if (passes && String(passed.at(-1)) !== String(files)) passed.push(files);
        const held = new Set(uses.filter((use) => !others.includes(use)).map(({ sha256 }) => sha256));
        const needed = new Set([...files, ...passed.slice(-2).flat()]);
        expect([...held]).toEqual(expect.arrayContaining([...needed]));
        if (passes) expect(held).toEqual(needed);
        expect(uses).toEqual(expect.arrayContaining(others));
      }
    }),
  );
});

test("only a job that has never passed is unproven", () => {
  const uses = [
    ...usesOf(ORDERS, "tried", ["a", "b"]),
    ...usesOf(OTHER, "tried", ["a"]),
    ...usesOf(OTHER, "current", ["c"]),
  ];
  expect(unprovenJobs(uses)).toMatchObject([ORDERS]);
});

test.each([0, 1, 2, 3, 4, 5, 6])(
  "a file that another job finds there before request %i of a sweep survives it",
  async (step) => {
    const paths = new Set(["files/a", "files/b", "trash/left"]);
    let [requests, wasFound] = [0, false];
    const request = <T>(act: () => T) => {
      if (requests++ === step) {
        paths.add("uses/a_tried_shop_orders");
        wasFound = paths.has("files/a");
      }
      return Promise.resolve(act());
    };
    await sweep({
      list: (folder) =>
        request(() => [...paths].flatMap((path) => (path.startsWith(folder) ? [path.split("/")[1]] : []))),
      touch: (path) => request(() => void paths.add(path)),
      move: (from, to) => request(() => void (paths.delete(from) && paths.add(to))),
      remove: (path) => request(() => void paths.delete(path)),
    });
    expect(wasFound).toBe(step <= 2);
    if (wasFound) expect(paths).toContain("files/a");
    expect([...paths].filter((path) => /trash|\/b$/.test(path))).toEqual([]);
  },
);
