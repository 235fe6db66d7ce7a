// Writes sdk/spec/flinkOptions.json from the jars of each Flink release. Needs a JDK and pip.
const { execFileSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const RELEASES = require("./flink-releases.json");

/** Their options are relative to a connector, format, catalog or reporter, so they are no keys of a cluster's. */
const RELATIVE =
  /(Connector|Format|Catalog|CatalogStore|Factory)(Options|Util|Utils)?$|\.connector\.|\.formats\.|Factory\b/;
const NOT_A_KEY = /^[^.]*$|[<\s]/;

const run = (command, args) => execFileSync(command, args, { encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });

function declaredOptions(release) {
  const home = run(path.join(__dirname, "flink-jars"), [release]).trim();
  const jars = ["lib", "opt"]
    .flatMap((folder) => fs.readdirSync(path.join(home, folder)).map((name) => path.join(home, folder, name)))
    .filter((file) => file.endsWith(".jar"));
  const output = run("java", ["-cp", jars.join(path.delimiter), path.join(__dirname, "ListOptions.java"), ...jars]);
  return output
    .split("\n")
    .map((line) => line.split("\t"))
    .filter((fields) => fields.length === 5)
    .map(([key, type, deprecated, others, owner]) => ({
      key,
      type,
      isDeprecated: deprecated === "true",
      others: others.split(" ").filter(Boolean),
      owner,
    }))
    .filter(({ key, owner }) => !NOT_A_KEY.test(key) && (!RELATIVE.test(owner) || /^(table|execution)\./.test(key)));
}

/** Key to its type, or to "=" and the key of the option that it is an older name of. */
function meanings(options) {
  const result = new Map();
  const declare = ({ key, type }) => result.set(key, (result.get(key) ?? type) === type ? type : "string");
  const current = options.filter((option) => !option.isDeprecated);
  const deprecated = options.filter((option) => option.isDeprecated);
  const addOlderNames = ({ key, others }) =>
    others.forEach((other) => result.has(other) || result.set(other, `=${key}`));
  current.forEach(declare);
  current.forEach(addOlderNames);
  deprecated.filter(({ key }) => !result.has(key)).forEach(declare);
  deprecated.forEach(addOlderNames);
  return result;
}

const versions = RELEASES.map((release) => [release.replace(/\.\d+$/, ""), meanings(declaredOptions(release))]);
const keys = [...new Set(versions.flatMap(([, known]) => [...known.keys()]))].sort();
const lines = keys.map((key) => {
  const changes = versions
    .filter(([, known], index) => known.get(key) !== versions[index - 1]?.[1].get(key))
    .map(([version, known]) => [version, known.get(key) ?? null]);
  return `${JSON.stringify(key)}:${JSON.stringify(Object.fromEntries(changes))}`;
});
fs.writeFileSync(path.join(__dirname, "../sdk/spec/flinkOptions.json"), `{\n${lines.join(",\n")}\n}\n`);
console.log(versions.map(([version, known]) => `${version}: ${known.size} keys`).join("\n"));
