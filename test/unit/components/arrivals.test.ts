import { setTimeout as sleep } from "node:timers/promises";
import { arrivals } from "../../../components/arrivals";

test("a refused component waits for those under way and for what follows them, but not for another refusal", async () => {
  const order: string[] = [];
  const refused = (name: string) =>
    arrivals
      .track(() => sleep(1))
      .then(() => arrivals.untilIdle(300))
      .then(() => order.push(name));
  const working = (name: string) => arrivals.track(() => sleep(400).then(() => order.push(name)));
  await Promise.all([refused("refused"), refused("refused"), working("cluster").then(() => working("its job"))]);
  expect(order).toEqual(["cluster", "its job", "refused", "refused"]);
});

test("the wait ends as soon as it is enough", async () => {
  let asked = 0;
  await arrivals.track(() => arrivals.untilOthersAreIdle(3_600_000, async () => ++asked === 2));
  expect(asked).toBe(2);
});
