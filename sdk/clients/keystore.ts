// The key and certificates in a Java keystore, as Node's TLS takes them. Pure.
import { createHash, createPrivateKey, X509Certificate } from "node:crypto";
import type { SecureContextOptions } from "node:tls";

const JKS_MAGIC = 0xfeedfeed;
const PRIVATE_KEY_ENTRY = 1;
const SHA1_BYTES = 20;

class Reader {
  private at = 0;

  constructor(private readonly bytes: Buffer) {}

  take(length: number): Buffer {
    return this.bytes.subarray(this.at, (this.at += length));
  }

  number(length = 4): number {
    return this.take(length).readUIntBE(0, length);
  }

  /** What follows its own length, which takes this many bytes. */
  sized(length = 4): Buffer {
    return this.take(this.number(length));
  }

  /** The content of a DER element. */
  element(): Buffer {
    const first = this.take(2)[1] ?? 0;
    return this.take(first < 0x80 ? first : this.number(first - 0x80));
  }
}

/** JKS hides a key under a chain of SHA-1 digests, between a salt and a checksum. */
function decrypt(keyInfo: Buffer, password: string): string {
  const fields = new Reader(new Reader(keyInfo).element());
  const [, data] = [fields.element(), fields.element()];
  const sha1 = (bytes: Buffer): Buffer =>
    createHash("sha1").update(Buffer.from(password, "utf16le").swap16()).update(bytes).digest();
  const key = Buffer.from(data.subarray(SHA1_BYTES, -SHA1_BYTES));
  let mask = data.subarray(0, SHA1_BYTES);
  for (const [index, byte] of key.entries()) {
    if (index % SHA1_BYTES === 0) mask = sha1(mask);
    key[index] = byte ^ (mask[index % SHA1_BYTES] ?? 0);
  }
  if (!sha1(key).equals(data.subarray(-SHA1_BYTES))) throw new Error("its key has another password");
  return String(createPrivateKey({ key, format: "der", type: "pkcs8" }).export({ format: "pem", type: "pkcs8" }));
}

function readJks(bytes: Buffer, password: string): SecureContextOptions {
  const reader = new Reader(bytes.subarray(8));
  const certificate = (): Buffer => [reader.sized(2), reader.sized()][1] as Buffer;
  for (let left = reader.number(); left > 0; left--) {
    // The entry's alias and time follow its kind.
    const [kind] = [reader.number(), reader.sized(2), reader.take(8)];
    if (kind !== PRIVATE_KEY_ENTRY) {
      certificate();
      continue;
    }
    const key = decrypt(reader.sized(), password);
    const chain = Array.from({ length: reader.number() }, () => new X509Certificate(certificate()).toString());
    return { key, cert: chain.join("") };
  }
  throw new Error("it holds no private key");
}

/** Of a JKS or PKCS12 file. */
export function readKeystore(bytes: Buffer, passwords: { store: string; key: string }): SecureContextOptions {
  return bytes.readUInt32BE() === JKS_MAGIC
    ? readJks(bytes, passwords.key)
    : { pfx: bytes, passphrase: passwords.store };
}
