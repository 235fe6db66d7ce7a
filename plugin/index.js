const { requireNode, requirePulumiLibrary } = require("./requirements");

requireNode();
requirePulumiLibrary();
void require("../dist/plugin/serve").serve(require("./schema.json"), require("../package.json").version);
