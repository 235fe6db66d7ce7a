import fc from "fast-check";
import { faultsIn } from "../../support/verifier";

const SENT = 200;
const lineOf = (order: number, count = Math.floor(order / 10) + 1) => `${order % 10},${order},${count},v1`;
const clean = () => Array.from({ length: SENT }, (_, order) => lineOf(order));
const forAnyOrder = (check: (order: number) => void, max = SENT - 1) =>
  fc.assert(fc.property(fc.integer({ min: 0, max }), check), { seed: 1 });

test("customers may be interleaved in any way, and more may have arrived than was asked for", () => {
  expect(faultsIn(clean(), SENT)).toEqual([]);
  expect(
    faultsIn(
      clean().sort((a, b) => b[0].localeCompare(a[0])),
      SENT - 55,
    ),
  ).toEqual([]);
});

test("any one lost record is found, also the last", () =>
  forAnyOrder((order) => expect(faultsIn(clean().toSpliced(order, 1), SENT)).toEqual([{ kind: "lost", order }])));

test("any one doubled record is found", () =>
  forAnyOrder((order) => expect(faultsIn([...clean(), lineOf(order)], SENT)).toEqual([{ kind: "doubled", order }])));

test("any record that comes after a later one of its key is found", () =>
  forAnyOrder((order) => {
    const lines = [...clean().toSpliced(order, 1), lineOf(order)];
    expect(faultsIn(lines, SENT)).toEqual([{ kind: "out of order", order }]);
  }, SENT - 11));

test("lost state is found although every record is there once", () => {
  const lines = [...clean(), lineOf(SENT, 1)];
  expect(faultsIn(lines, SENT + 1)).toEqual([{ kind: "wrong count", order: SENT }]);
});

test("no output at all is not clean", () => expect(faultsIn([], SENT)).toHaveLength(SENT));
