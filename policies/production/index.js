const { PolicyPack } = require("@pulumi/policy");
const { productionPack } = require("../../dist/policies");

new PolicyPack("flink-production", productionPack());
