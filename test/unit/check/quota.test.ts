import type { V1Pod } from "@kubernetes/client-node";
import { fitsQuotaAfterStop } from "../../../sdk/check/quota";

const pod = (requests: Record<string, string>, limits = requests): V1Pod => ({
  spec: { containers: [{ name: "main", resources: { requests, limits } }] },
});

const refusal = (requested: string, used: string, limited: string): string =>
  `pods "orders" is forbidden: exceeded quota: team, requested: ${requested}, used: ${used}, limited: ${limited}`;

test("new pods fit if they need no more than the old ones free", () => {
  const message = refusal("requests.memory=2Gi", "requests.memory=3Gi", "requests.memory=4Gi");
  expect(fitsQuotaAfterStop(message, [pod({ memory: "1024Mi" })], [pod({ memory: "2Gi" })])).toBe(true);
  expect(fitsQuotaAfterStop(message, [pod({ memory: "1023Mi" })], [pod({ memory: "2Gi" })])).toBe(false);
});

test("every resource that the message names must fit, by its own bound", () => {
  const message = refusal("limits.cpu=2,memory=1Gi", "limits.cpu=2,memory=1Gi", "limits.cpu=2,memory=1Gi");
  const old = [pod({ cpu: "1", memory: "1Gi" }, { cpu: "2" })];
  expect(fitsQuotaAfterStop(message, old, [pod({ cpu: "2", memory: "1Gi" }, { cpu: "2" })])).toBe(true);
  expect(fitsQuotaAfterStop(message, old, [pod({ cpu: "1", memory: "1Gi" }, { cpu: "3" })])).toBe(false);
  expect(fitsQuotaAfterStop(message, old, [pod({ cpu: "1", memory: "2Gi" }, { cpu: "2" })])).toBe(false);
});

test("fractions of a CPU add up exactly", () => {
  const message = refusal("cpu=100m", "cpu=300m", "cpu=300m");
  expect(fitsQuotaAfterStop(message, [pod({ cpu: "300m" })], [pod({ cpu: "100m" }), pod({ cpu: "200m" })])).toBe(true);
});

test.each(["pods", "count/pods"])("%s counts pods", (name) => {
  const message = refusal(`${name}=1`, `${name}=2`, `${name}=2`);
  const pods = (count: number): V1Pod[] => Array.from({ length: count }, () => pod({}));
  expect(fitsQuotaAfterStop(message, pods(2), pods(2))).toBe(true);
  expect(fitsQuotaAfterStop(message, pods(2), pods(3))).toBe(false);
});
