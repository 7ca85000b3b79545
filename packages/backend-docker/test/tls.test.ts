import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createServer } from "node:tls";
import { labAvailable, startLab } from "@podferry/lab";
import { scratchDir } from "@podferry/testkit";
import { expect, onTestFinished, test } from "vitest";
import { createPod, openNode, sh, UNTIL_STOPPED } from "./harness.ts";

test.runIf(labAvailable("Docker over TLS", "docker"))("a daemon behind TLS runs pods and execs", async () => {
  const path = (await startLab("docker"))("DOCKER_HOST").replace("unix://", "");
  const dir = scratchDir();
  const [certFile, keyFile] = [join(dir, "cert.pem"), join(dir, "key.pem")];
  const request = "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1".split(" ");
  execFileSync("openssl", [...request, "-out", certFile, "-keyout", keyFile], { stdio: "ignore" });
  const [cert, key] = await Promise.all([readFile(certFile), readFile(keyFile)]);
  const proxy = createServer({ cert, key, ca: cert, requestCert: true, allowHalfOpen: true }, (client) => {
    const daemon = connect({ path, allowHalfOpen: true }).on("error", () => client.destroy());
    client.on("error", () => daemon.destroy());
    client.pipe(daemon).pipe(client);
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void proxy.close());
  const host = `tcp://127.0.0.1:${proxy.address().port}`;
  const node = await openNode({ host, tls: { caFile: certFile, certFile, keyFile } });
  onTestFinished(() => node.close());

  const pod = await (await createPod(node, { containers: [sh(`echo up; ${UNTIL_STOPPED}`)] })).prints("up");
  const session = await node.provider.exec(pod.target(), ["wc", "-c"], { stdin: true, tty: false });
  session.stdin.end("12345");
  expect(await Promise.all([text(session.stdout), session.exitCode])).toEqual(["5\n", 0]);
});
