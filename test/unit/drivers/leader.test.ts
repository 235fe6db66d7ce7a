import { leaderAmong } from "../../../sdk/drivers/highAvailability";

const pods = ["10.0.0.4", "10.0.0.40", "fd00::4"].map((podIP) => ({ status: { podIP } }));

test.each([
  ["id,pekko.tcp://flink@10.0.0.40:6123/user/rpc/dispatcher_1", pods[1]],
  ["id,akka.tcp://flink@[fd00::4]:6123/user/rpc/dispatcher_0", pods[2]],
  [undefined, undefined],
])("the leader at %s", async (address, leader) => {
  const kubernetes = { get: async () => ({ data: { "org.apache.flink.k8s.leader.dispatcher": address } }) };
  expect(await leaderAmong(kubernetes, { namespace: "jobs", cluster: "shared" }, pods)).toBe(leader);
});
