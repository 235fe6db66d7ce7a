// `pulumi package add` and `pulumi install` run npm in this folder. A clone of the repository has yet to be built then.
const { execSync } = require("child_process");
const { existsSync } = require("fs");
const { join } = require("path");

require("./requirements").requireNode();

const root = join(__dirname, "..");
if (!existsSync(join(root, "dist/plugin/serve.js"))) {
  // Pulumi installs for production, and npm passes that on. The compiler is a development dependency.
  execSync("npm ci --include=dev --no-audit --no-fund", { cwd: root, stdio: "inherit" });
}
