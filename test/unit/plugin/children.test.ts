import * as pulumi from "@pulumi/pulumi";
import { lifecycleMethods } from "../../../plugin/children";
import { job } from "../../../providers/runtime";
import { errorForEngine, PartialFailure } from "../../../sdk/pulumi/providerErrors";

const secret = (value: unknown) => ({ [pulumi.runtime.specialSigKey]: pulumi.runtime.specialSecretSig, value });
const urn = (child: string) => `urn:pulumi:dev::shop::flink:index:FlinkApplication$flink:lifecycle:${child}::orders`;
const PLAIN = { connection: { kubeconfig: "hunter2" }, launchId: "a", __provider: "text" };
const GIVEN = { ...PLAIN, connection: secret(PLAIN.connection) };

afterEach(() => jest.restoreAllMocks());

test("a provider gets plain values, and what was secret stays so in its result", async () => {
  const create = jest
    .spyOn(job, "create")
    .mockImplementation(async ({ __provider, ...outs }) => ({ id: "id", outs }) as never);
  expect(await lifecycleMethods.create(urn("Job"), GIVEN)).toEqual({ id: "id", outs: GIVEN });
  expect(create).toHaveBeenCalledWith(PLAIN);
  jest.spyOn(job, "read").mockImplementation(async (id, props) => ({ id, props }));
  expect(await lifecycleMethods.read("id", urn("Job"), GIVEN)).toEqual({ id: "id", props: GIVEN });
});

test("also in what is stored of a wait that has failed", async () => {
  jest.spyOn(job, "update").mockRejectedValue(errorForEngine("down", new PartialFailure("down", "id", PLAIN)));
  await expect(lifecycleMethods.update("id", urn("Job"), {}, GIVEN)).rejects.toMatchObject({
    id: "id",
    properties: GIVEN,
  });
});

test("a child of a newer library is refused", async () => {
  await expect(lifecycleMethods.delete("id", urn("Future"), {})).rejects.toThrow("Upgrade pulumi-flink.");
});
