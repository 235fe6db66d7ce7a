import { testCell } from "../support/grid";

// With application.test.ts, these cover each component, manager and mode once. test/matrix has the whole grid.
testCell({ kind: "session", managedBy: "pulumi", mode: "standalone", flink: "2.2" });
testCell({ kind: "application", managedBy: "operator", mode: "native", flink: "1.18" });
