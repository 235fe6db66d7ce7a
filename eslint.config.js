const js = require("@eslint/js");
const tseslint = require("typescript-eslint");

// Imports point down this list, never up.
const layers = [
  "cli",
  "plugin",
  "policies",
  "components",
  "providers",
  "sdk/logs",
  "sdk/ui",
  "sdk/listing",
  "sdk/pulumi",
  "sdk/ownership",
  "sdk/lifecycle",
  "sdk/drivers",
  "sdk/check",
  "sdk/artifacts",
  "sdk/preview",
  "sdk/machine",
  "sdk/record",
  "sdk/storage",
  "sdk/status",
  "sdk/clients",
  "sdk/render",
  "sdk/spec",
];
const pureLayers = ["sdk/preview", "sdk/machine", "sdk/render", "sdk/spec"];

const PULUMI_INTERNALS = {
  regex: "^@pulumi/(pulumi|policy|kubernetes)/(?!types/input$)|/pulumi/outputInternals$",
  message: "Only sdk/pulumi may touch Pulumi's internals. See docs/pulumi-internals.md.",
};
const PULUMI_PACKAGES = { regex: "^@pulumi/", message: "In sdk, only sdk/pulumi may import Pulumi's packages." };

const importDirection = layers.map((layer, index) => {
  const above = layers.slice(0, index).map((name) => name.replace("sdk/", ""));
  const patterns = [
    {
      regex: `^(\\.\\./)+(sdk/)?(${[...above, "index"].join("|")})(/|$)`,
      message: `${layer} may import only from the layers below it.`,
    },
  ];
  if (layer !== "sdk/pulumi") {
    patterns.push(PULUMI_INTERNALS);
    if (layer.startsWith("sdk/")) patterns.push(PULUMI_PACKAGES);
  }
  if (pureLayers.includes(layer)) {
    patterns.push({
      regex: "^(@kubernetes/|node:(fs|http|net|child_process))",
      allowTypeImports: true,
      message: `${layer} is pure: no files or network.`,
    });
  }
  return {
    files: [`${layer}/**/*.ts`],
    rules: { "@typescript-eslint/no-restricted-imports": ["error", { patterns }] },
  };
});

module.exports = tseslint.config(
  { ignores: ["dist", "coverage", "**/node_modules"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] } },
  {
    files: ["index.ts", "{cli,components,plugin,policies,providers,sdk}/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/explicit-function-return-type": ["error", { allowExpressions: true }],
      "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }],
    },
  },
  importDirection,
  {
    files: ["**/*.js"],
    languageOptions: {
      sourceType: "commonjs",
      globals: { process: "readonly", console: "readonly", __dirname: "readonly", __filename: "readonly" },
    },
    rules: { "@typescript-eslint/no-require-imports": "off" },
  },
);
