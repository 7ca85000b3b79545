import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";

const MANIFEST = "application/vnd.oci.image.manifest.v1+json";

async function call(url, init) {
  const response = await fetch(url, init);
  if (!response.ok) throw new Error(`${url}: ${response.status} ${await response.text()}`);
  return response;
}

/** Pushes the lab's busybox with another configuration, and returns the new repository. */
export async function pushVariant(registry, config) {
  const [base, repository] = [`http://${registry}/v2`, `variant-${randomUUID()}`];
  const accept = `${MANIFEST}, application/vnd.docker.distribution.manifest.v2+json`;
  const original = await call(`${base}/busybox/manifests/1.36`, { headers: { accept } });
  const manifest = await original.json();
  const image = await (await call(`${base}/busybox/blobs/${manifest.config.digest}`)).json();
  const body = JSON.stringify({ ...image, config });
  const digest = `sha256:${createHash("sha256").update(body).digest("hex")}`;
  const uploads = `${base}/${repository}/blobs/uploads/`;
  for (const layer of manifest.layers) await call(`${uploads}?from=busybox&mount=${layer.digest}`, { method: "POST" });
  const location = (await call(uploads, { method: "POST" })).headers.get("location");
  await call(`${location}&digest=${digest}`, { method: "PUT", body });
  await call(`${base}/${repository}/manifests/v1`, {
    method: "PUT",
    headers: { "content-type": original.headers.get("content-type") },
    body: JSON.stringify({ ...manifest, config: { ...manifest.config, digest, size: Buffer.byteLength(body) } }),
  });
  return repository;
}

/** The same registry behind a password. Returns its address. */
export async function guardRegistry({ onTestFinished }, registry, { username, password }) {
  const expected = `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  const server = createServer((incoming, response) => {
    const { method, headers, url } = incoming;
    if (headers.authorization !== expected) {
      response.writeHead(401, { "www-authenticate": 'Basic realm="test"' }).end();
      return;
    }
    request(`http://${registry}${url}`, { method, headers }, (answer) => {
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    }).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}
