import { inPreviewQueue, PREVIEWED_AT_ONCE } from "../../../components/previewQueue";

afterEach(() => jest.useRealTimers());

test("components take turns, and one that waits for a later one does not hold it up for good", async () => {
  jest.useFakeTimers();
  let started = 0;
  for (let i = 0; i < PREVIEWED_AT_ONCE + 3; i++) void inPreviewQueue(() => new Promise(() => started++));
  await jest.advanceTimersByTimeAsync(1000);
  expect(started).toBe(PREVIEWED_AT_ONCE);
  await jest.advanceTimersByTimeAsync(30_000);
  expect(started).toBe(PREVIEWED_AT_ONCE + 3);
});
