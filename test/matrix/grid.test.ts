import { testCell } from "../support/grid";

testCell({ kind: "application", managedBy: "pulumi", mode: "native", flink: "2.3" });
testCell({ kind: "application", managedBy: "pulumi", mode: "standalone", flink: "1.17" });
testCell({ kind: "session", managedBy: "pulumi", mode: "native", flink: "1.20" });
testCell({ kind: "session", managedBy: "pulumi", mode: "standalone", flink: "2.2" });

// The lab's operator runs Flink up to 1.18.
testCell({ kind: "application", managedBy: "operator", mode: "native", flink: "1.18" });
testCell({ kind: "application", managedBy: "operator", mode: "standalone", flink: "1.18" });
testCell({ kind: "session", managedBy: "operator", mode: "native", flink: "1.18" });
testCell({ kind: "session", managedBy: "operator", mode: "standalone", flink: "1.18" });

testCell({ kind: "application", managedBy: "pulumi", mode: "native", flink: "1.20", upgradeTo: "2.2" });

testCell({ kind: "application", managedBy: "pulumi", mode: "native", flink: "1.19", upgradeTo: "2.0" });
testCell({ kind: "session", managedBy: "pulumi", mode: "standalone", flink: "1.19" });
testCell({ kind: "session", managedBy: "pulumi", mode: "native", flink: "2.0" });
testCell({ kind: "application", managedBy: "pulumi", mode: "standalone", flink: "2.1" });

// Last, because it restarts the cluster.
testCell({ kind: "application", managedBy: "pulumi", mode: "native", flink: "1.17", kubernetes: "1.20" });
