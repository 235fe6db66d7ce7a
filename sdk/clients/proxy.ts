// Which proxy the environment names for an address, by the rules of kubectl. Those let NO_PROXY hold address ranges.
import { BlockList, isIP } from "node:net";

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

function isInRange(host: string, range: string): boolean {
  const [address = "", prefix] = range.split("/");
  if (!isIP(host) || !isIP(address) || !/^\d+$/.test(prefix ?? "")) return false;
  if (Number(prefix) > (isIP(address) === 6 ? 128 : 32)) return false;
  const list = new BlockList();
  list.addSubnet(address, Number(prefix), familyOf(address));
  return list.check(host, familyOf(host));
}

/** A name also covers its subdomains, and one that starts with a dot covers only those. */
function covers(entry: string, host: string, port: string): boolean {
  if (entry === "*" || entry === host || isInRange(host, entry)) return true;
  const [, name = "", ownPort = port] = /^\*?\[?(.*?)]?(?::(\d+))?$/.exec(entry) ?? [];
  return name !== "" && ownPort === port && (name === host || host.endsWith(name.startsWith(".") ? name : `.${name}`));
}

export function proxyFor(url: URL, env: NodeJS.ProcessEnv = process.env): string | undefined {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || "";
  const isSecure = url.protocol === "https:";
  const proxy = variable(isSecure ? "HTTPS_PROXY" : "HTTP_PROXY");
  const [host, port] = [url.hostname.replace(/^\[|]$/g, ""), url.port || (isSecure ? "443" : "80")];
  const isLoopback = host === "localhost" || host === "::1" || isInRange(host, "127.0.0.0/8");
  const exceptions = variable("NO_PROXY").toLowerCase().split(",");
  if (!proxy || isLoopback || exceptions.some((entry) => covers(entry.trim(), host, port))) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}
