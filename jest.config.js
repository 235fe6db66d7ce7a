const shared = {
  testEnvironment: "node",
  transform: {
    // The Kubernetes client is an ES module, so import() must stay import().
    "\\.ts$": ["@swc/jest", { jsc: { target: "es2022" }, module: { type: "commonjs", ignoreDynamic: true } }],
  },
  modulePathIgnorePatterns: ["<rootDir>/dist"],
  // The checkout's package.json would lead to dist, which may be stale.
  moduleNameMapper: { "^\\.\\./\\.\\./\\.\\.$": "<rootDir>/index.ts" },
};

const suite = (name) => ({ ...shared, displayName: name, testMatch: [`<rootDir>/test/${name}/**/*.test.ts`] });

module.exports = {
  projects: [
    "unit",
    "conformance",
    "flink",
    "e2e",
    "matrix",
    "faults",
    "chaos",
    "pipeline",
    "released",
    "state",
    "warm",
    "languages",
    "package",
  ].map(suite),
};
