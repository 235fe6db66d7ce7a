import { desiredOf } from "../../../sdk/machine/desired";
import { programKeyOf } from "../../../sdk/machine/programKey";
import { markOfName, refuseRename } from "../../../sdk/ownership/renames";
import { application, STORAGE } from "../spec/arguments";
import { launchOf, ownedBy, ready, recordAt } from "../support/records";

describe("a new job beside one that has left the program", () => {
  const urn = (name, stack = "dev") => `urn:pulumi:${stack}::shop::flink:index:FlinkApplication::${name}`;
  const keyOf = (jar) => programKeyOf(application({ job: { jarURI: `local:///${jar}` } }).spec);
  const launch = launchOf(desiredOf(application(STORAGE).spec, "v1"), { program: keyOf("orders-1.4.jar") });
  const old = recordAt(ready(launch), { ownership: ownedBy(urn("orders")), restores: [{ id: "restore:used" }] });
  const job = { owner: urn("sales"), program: keyOf("orders-1.5.jar"), declared: markOfName("sales"), restores: [] };

  test.each([
    ["runs another version of the same jar", {}, {}, true],
    ["has brought a used restore along", { restores: ["restore:used"] }, {}, true],
    [
      "may run anything, as the record does not say",
      { program: keyOf("stock.jar") },
      { progress: ready({ ...launch, program: undefined }) },
      true,
    ],
    ["runs another jar", { program: keyOf("stock.jar") }, {}, false],
    ["says that it starts empty", { restores: ["restore:new"] }, {}, false],
    ["finds it still declared", { declared: ["sales", "orders"].map(markOfName).join() }, {}, false],
    ["finds it in another stack", {}, { ownership: ownedBy(urn("orders", "prod")) }, false],
  ])("%s", (_, ofJob, ofRecord, isRefused) => {
    const check = expect(() => refuseRename({ ...job, ...ofJob }, [{ ...old, ...ofRecord }]));
    if (isRefused) check.toThrow(`aliases: ["${urn("orders")}"]`);
    else check.not.toThrow();
  });
});
