// Says what is missing, in JavaScript that any Node can run.
const { engines } = require("../package.json");

const OLDEST_PULUMI = "3.217";

const isAtLeast = (version, oldest) => version.localeCompare(oldest, "en", { numeric: true }) >= 0;

function refuse(message) {
  console.error("error: " + message);
  process.exit(1);
}

exports.requireNode = () => {
  const oldest = engines.node.replace(">=", "");
  if (isAtLeast(process.versions.node, oldest)) return;
  refuse(
    `The flink plugin needs Node ${oldest} or later, and ${process.execPath} is ${process.version}. Install a newer one from https://nodejs.org.`,
  );
};

exports.requirePulumiLibrary = () => {
  const { version } = require("@pulumi/pulumi/package.json");
  if (isAtLeast(version, OLDEST_PULUMI)) return;
  refuse(
    `The flink plugin needs @pulumi/pulumi ${OLDEST_PULUMI} or later, and has found ${version}. Where you installed pulumi-flink, run: npm install @pulumi/pulumi@latest`,
  );
};
