const { PolicyPack } = require("@pulumi/policy");
const { correctnessPack } = require("../../dist/policies");

new PolicyPack("flink-correctness", correctnessPack());
