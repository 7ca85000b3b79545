import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, request } from "node:http";

const MANIFEST = "application/vnd.oci.image.manifest.v1+json";
const digestOf = (text) => `sha256:${createHash("sha256").update(text).digest("hex")}`;

/** The lab's registry behind the token login that public registries use. */
export async function guardedRegistry(upstream, credential) {
  const token = randomUUID();
  const basic = `Basic ${Buffer.from(`${credential.username}:${credential.password}`).toString("base64")}`;
  const layerPulls = [];
  const server = createServer((incoming, reply) => {
    const { url, method, headers } = incoming;
    if (url.startsWith("/token") && headers.authorization === basic) return reply.end(JSON.stringify({ token }));
    if (headers.authorization !== `Bearer ${token}`) {
      return reply
        .writeHead(401, { "www-authenticate": `Bearer realm="http://${headers.host}/token",service="lab"` })
        .end();
    }
    if (url.includes("/blobs/")) layerPulls.push(url);
    const relay = (answer) => answer.pipe(reply.writeHead(answer.statusCode, answer.headers));
    request(`http://${upstream}${url}`, { method, headers }, relay).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { host: `127.0.0.1:${server.address().port}`, layerPulls, close: () => void server.close() };
}

/** Pushes busybox with other settings as `repository:latest`, and returns its digest. */
export async function pushVariant(registry, repository, settings) {
  const call = async (path, options) => {
    const response = await fetch(new URL(path, `http://${registry}/v2/`), options);
    if (!response.ok) throw new Error(`${path}: ${response.status} ${await response.text()}`);
    return response;
  };
  const manifest = await (await call("busybox/manifests/1.36", { headers: { accept: MANIFEST } })).json();
  const config = JSON.stringify({
    ...(await (await call(`busybox/blobs/${manifest.config.digest}`)).json()),
    config: settings,
  });
  const uploads = `${repository}/blobs/uploads/`;
  for (const { digest } of manifest.layers) await call(`${uploads}?mount=${digest}&from=busybox`, { method: "POST" });
  const location = (await call(uploads, { method: "POST" })).headers.get("location");
  await call(`${location}&digest=${digestOf(config)}`, { method: "PUT", body: Buffer.from(config) });
  const body = JSON.stringify({
    ...manifest,
    config: { ...manifest.config, digest: digestOf(config), size: config.length },
  });
  await call(`${repository}/manifests/latest`, { method: "PUT", body, headers: { "content-type": MANIFEST } });
  return digestOf(body);
}
