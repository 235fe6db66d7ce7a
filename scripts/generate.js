// Writes every file that is generated from the build: npm run generate. With --check, only says which are not current.
const fs = require("node:fs");
const path = require("node:path");
const prettier = require("prettier");
const { apiPage } = require("./api-docs");
const { apiReport } = require("./api-report");
const { pluginSchema } = require("./plugin-schema");
const { rulesPage } = require("./rule-docs");

const checkout = path.resolve(__dirname, "..");
const ENTRIES = { "pulumi-flink": "dist/index.d.ts", "pulumi-flink/policies": "dist/policies/index.d.ts" };
const entries = Object.entries(ENTRIES).map(([name, file]) => ({ name, file: path.join(checkout, file) }));

async function main(isCheck) {
  const options = { ...(await prettier.resolveConfig(__filename)), parser: "markdown" };
  const rules = rulesPage(require("../dist/sdk/spec/rules").RULES, require("../dist/policies"));
  const files = [
    ["docs/rules.md", await prettier.format(rules, options)],
    ["docs/api.md", apiPage(entries)],
    ["plugin/schema.json", pluginSchema(entries[0].file)],
    ...entries.map(({ name, file }) => [`api/${name.replace("/", "-")}.api.md`, apiReport(file)]),
  ];
  for (const [name, text] of files) {
    const file = path.join(checkout, name);
    if (fs.existsSync(file) && fs.readFileSync(file, "utf8") === text) continue;
    if (isCheck) process.exitCode = 1;
    else fs.writeFileSync(file, text);
    console.log(isCheck ? `${name} is not current. Run npm run generate, and review the change.` : `Wrote ${name}`);
  }
}

void main(process.argv.includes("--check"));
