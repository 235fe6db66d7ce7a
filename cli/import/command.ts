import { parseArgs } from "node:util";
import { kubernetesLibrary } from "../../sdk/clients/connection";
import { UsageError } from "../command";
import { printable } from "../terminal";
import { isAdopted } from "./component";
import { readDocuments, type Document } from "./documents";
import { readInput } from "./input";
import { MOST_ALIASES, MOST_DEPTH, MOST_MEBIBYTES, MOST_TOKENS } from "./limits";
import { readLive } from "./live";
import { LANGUAGES, writeProgram } from "./program";
import { formatRemark, type Remark } from "./remarks";
import { findResources } from "./resources";
import { shapesFrom } from "./shapes";

export const usage = `Usage: pulumi-flink import [options] FILE... | -
       pulumi-flink import --from-cluster [options] [NAME...]

Prints a Pulumi program for FlinkDeployment, FlinkSessionJob and FlinkCluster resources, in YAML or JSON.
Warnings and notes go to standard error.

      --language NAME     typescript (default), python, or yaml: a whole Pulumi.yaml
      --managed-by WHO    operator (default), or pulumi: convert, and list what has no equivalent
      --placeholders AS   text (default): \${NAME} stays as it is; config: it is read from Pulumi's configuration
      --adopt             Write adopt: true, to take over what runs. Live resources get it without this
      --from-cluster      Read live resources: all, or those named
  -n, --namespace NAME    Default: that of the kubeconfig's context
  -A, --all-namespaces
      --context NAME
      --kubeconfig PATH   Default: KUBECONFIG, or ~/.kube/config

Limits: ${MOST_MEBIBYTES} MiB and ${MOST_TOKENS} tokens in an input, ${MOST_DEPTH} levels of nesting, ${MOST_ALIASES} aliases in a document.
Exit code: 0 if a program was printed, with or without warnings, otherwise 2.`;

const OPTIONS = {
  language: { type: "string", default: "typescript" },
  "managed-by": { type: "string", default: "operator" },
  placeholders: { type: "string", default: "text" },
  adopt: { type: "boolean" },
  "from-cluster": { type: "boolean" },
  namespace: { type: "string", short: "n" },
  "all-namespaces": { type: "boolean", short: "A" },
  context: { type: "string" },
  kubeconfig: { type: "string" },
} as const;

const OF_CLUSTER = ["namespace", "all-namespaces", "context", "kubeconfig"] as const;

const REFUSED = "note: pulumi up refuses a job or cluster that already runs under the same name, and leaves it alone.";
const NAME_IN_USE = {
  operator: `${REFUSED} To take it over without a restart, add adopt: true, or import with --adopt.`,
  pulumi: `${REFUSED} To move it with its state, adopt it under the operator first: see docs/migration.md.`,
};
const ADOPTS =
  "note: With adopt: true, pulumi up takes over what runs under these names, without a restart. " +
  "First make Helm, Argo CD or Flux let go of it, or they may undo changes or delete it: see docs/migration.md.";

interface Source {
  documents: Document[];
  remarks: Remark[];
  where: string;
}

function oneOf<T extends string>(option: string, value: string, choices: T[]): T {
  const choice = choices.find((one) => one === value);
  if (!choice) throw new UsageError(`--${option} takes ${choices.join(" or ")}, not "${value}".`);
  return choice;
}

async function readFiles(files: string[]): Promise<Source> {
  if (files.length === 0) throw new UsageError('Name files, or "-" for standard input, or give --from-cluster.');
  const inputs = [];
  for (const file of new Set(files)) inputs.push(await readInput(file));
  const read = inputs.map(readDocuments);
  return {
    documents: read.flatMap(({ documents }) => documents),
    remarks: read.flatMap(({ remarks }) => remarks),
    where: inputs.map(({ name }) => name).join(", "),
  };
}

function say(remarks: Remark[]): void {
  process.stderr.write([...new Set(remarks.map(formatRemark))].map((line) => `${printable(line)}\n`).join(""));
}

export async function run(args: string[]): Promise<number> {
  const { values, positionals } = parseArgs({ args, options: OPTIONS, allowPositionals: true });
  const language = oneOf("language", values.language.toLowerCase(), LANGUAGES);
  const managedBy = oneOf("managed-by", values["managed-by"], ["operator", "pulumi"]);
  const placeholders = oneOf("placeholders", values.placeholders, ["text", "config"]);
  const { namespace, context, kubeconfig, "all-namespaces": allNamespaces, "from-cluster": isLive } = values;
  const misplaced = isLive ? undefined : OF_CLUSTER.find((option) => values[option] !== undefined);
  if (misplaced) throw new UsageError(`--${misplaced} goes with --from-cluster.`);
  if (namespace !== undefined && allNamespaces) throw new UsageError("Give --namespace or --all-namespaces, not both.");
  if (values.adopt && managedBy === "pulumi")
    throw new UsageError("--adopt keeps a job running under its operator, so it cannot go with --managed-by pulumi.");
  if (namespace === "") throw new UsageError("--namespace is empty.");

  const source = isLive
    ? await readLive({ namespace, allNamespaces, context, kubeconfig, names: positionals })
    : await readFiles(positionals);
  const { resources, remarks: skipped } = findResources(source.documents);
  say([...source.remarks, ...skipped]);
  if (resources.length === 0) {
    throw new Error(`There is no FlinkDeployment, FlinkSessionJob or FlinkCluster to import in ${source.where}.`);
  }
  const shapes = shapesFrom(await kubernetesLibrary());
  const options = { managedBy, placeholders, shapes, adopt: values.adopt ?? isLive };
  const { program, remarks } = writeProgram(resources, options, language);
  process.stdout.write(program);
  say(remarks);
  const ofApache = resources.filter(({ kind }) => kind !== "FlinkCluster");
  for (const note of new Set(ofApache.map((one) => (isAdopted(one, options) ? ADOPTS : NAME_IN_USE[managedBy]))))
    process.stderr.write(`${note}\n`);
  return 0;
}
