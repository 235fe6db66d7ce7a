// Flink's REST API with TLS, and with a client certificate.
import { application, failed, ok, sandbox, session } from "../support";
import { createKeystore, withTls } from "../support/tls";

test("an application goes from TLS to mutual TLS with a JKS keystore, and is destroyed with a savepoint", async () => {
  const box = await sandbox("tls");
  await createKeystore(box, "JKS");
  box.stack.write(application({ flinkConfiguration: withTls(false) }));
  ok(await box.stack.up());
  const before = await box.counter.read();
  box.stack.write(application({ flinkConfiguration: withTls(true) }));
  expect(ok(await box.stack.up()).outputs.restoredFrom).toContain("savepoint-");
  await box.counter.expectContinued(before);
  expect(ok(await box.stack.destroy()).output).toContain("Final savepoint");
});

test("a session job is uploaded and upgraded over mutual TLS with a PKCS12 keystore", async () => {
  const box = await sandbox("tls");
  await createKeystore(box, "PKCS12");
  const up = (version: string) => {
    box.stack.write(session({ job: { args: [version] } }, { flinkConfiguration: withTls(true) }));
    return box.stack.up();
  };
  ok(await up("first"));
  const before = await box.counter.read();
  ok(await up("second"));
  await box.counter.expectContinued(before);

  await box.kube.kubectl("patch", "secret", "tls", "-p", JSON.stringify({ stringData: { password: "another" } }));
  failed(await up("third"), "its keystore /tls/keystore cannot be read");
});
