// Runs a kubeconfig's credential plugin as kubectl does. The client library would tell it nothing about the cluster,
// and would run it for every request if its credential has no expiry.
import type { Cluster } from "@kubernetes/client-node";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import type { RequestOptions } from "node:https";
import { promisify } from "node:util";
import { valueAt } from "../spec/tree";
import { messageOf, parseJson } from "./errors";

export interface Exec {
  apiVersion?: string;
  command?: string;
  args?: string[] | null;
  env?: { name: string; value: string }[] | null;
  provideClusterInfo?: boolean;
}

export interface ClusterEntry extends Cluster {
  /** What the kubeconfig's extension for credential plugins holds. */
  execConfig?: unknown;
}

interface Credential {
  token?: string;
  clientCertificateData?: string;
  clientKeyData?: string;
  expirationTimestamp?: string;
}

function clusterInfoOf(cluster: ClusterEntry): object {
  return {
    server: cluster.server,
    "tls-server-name": cluster.tlsServerName,
    "insecure-skip-tls-verify": cluster.skipTLSVerify || undefined,
    "certificate-authority-data": cluster.caFile ? readFileSync(cluster.caFile, "base64") : cluster.caData,
    "proxy-url": cluster.proxyUrl,
    config: cluster.execConfig,
  };
}

async function run(
  { apiVersion, command = "", args, env, provideClusterInfo }: Exec,
  cluster: ClusterEntry,
): Promise<Credential> {
  const spec = { interactive: false, cluster: provideClusterInfo ? clusterInfoOf(cluster) : undefined };
  const own = Object.fromEntries((env ?? []).map(({ name, value }) => [name, value]));
  const KUBERNETES_EXEC_INFO = JSON.stringify({ apiVersion, kind: "ExecCredential", spec });
  const running = promisify(execFile)(command, args ?? [], { env: { ...process.env, ...own, KUBERNETES_EXEC_INFO } });
  running.child.stdin?.end();
  const { stdout } = await running.catch((error: unknown) => {
    // Node's own message repeats the arguments, which may hold a secret.
    const [stderr, code] = [valueAt(error, ["stderr"]), valueAt(error, ["code"])];
    throw new Error(typeof stderr === "string" && stderr ? stderr : `${command} has failed with ${messageOf(code)}`);
  });
  const credential = valueAt(parseJson(stdout), ["status"]);
  if (!credential) throw new Error(`${command} has printed no ExecCredential`);
  return credential;
}

export class CredentialPlugin {
  private credential?: Credential;
  private running?: Promise<Credential>;

  constructor(
    private readonly exec: Exec,
    private readonly cluster: ClusterEntry,
  ) {}

  /** A credential without an expiry is kept until the server refuses it, and the kubeconfig is loaded again. */
  async applyAuthentication(_user: unknown, options: RequestOptions): Promise<void> {
    if (!this.credential || Date.parse(this.credential.expirationTimestamp ?? "") <= Date.now()) {
      this.running ??= run(this.exec, this.cluster).finally(() => (this.running = undefined));
      this.credential = await this.running;
    }
    const { token, clientCertificateData: cert, clientKeyData: key } = this.credential;
    if (cert) Object.assign(options, { cert, key });
    if (token) options.headers = { ...options.headers, Authorization: `Bearer ${token}` };
  }

  isAuthProvider(): boolean {
    return true;
  }
}
