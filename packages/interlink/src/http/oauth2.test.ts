import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { OAuth2Tokens } from "./oauth2.ts";

async function issuerThatAnswers(status, reply, config) {
  const dir = await mkdtemp(join(tmpdir(), "oauth2-"));
  await writeFile(join(dir, "credential"), Buffer.from("\uFEFFa-b:c\r\n", "utf16le"));
  const requests = [];
  const server = createServer(async (request, response) => {
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    requests.push({ authorization: request.headers.authorization, form });
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await rm(dir, { recursive: true });
  });
  const tokens = new OAuth2Tokens(
    { tokenUrl: `http://127.0.0.1:${server.address().port}/token`, clientId: "my-node", scopes: [], ...config },
    { resolvePath: (path) => join(dir, path) },
  );
  return { tokens, requests, stored: () => readFile(join(dir, "credential"), "utf8") };
}

test("a client's id and secret are escaped no more than they must be", async () => {
  const config = { clientSecretFile: "credential", scopes: ["a", "b"], audience: "site" };
  const { tokens, requests } = await issuerThatAnswers(200, { access_token: "t" }, config);
  expect(await tokens.get()).toBe("t");
  const form = { grant_type: "client_credentials", scope: "a b", audience: "site" };
  expect(requests).toEqual([{ authorization: `Basic ${btoa("my-node:a-b%3Ac")}`, form }]);
});

test("a refresh that also brings an ID token keeps the rotated token", async () => {
  const reply = { access_token: "t", token_type: "Bearer", refresh_token: "next", id_token: "x.y.z" };
  const { tokens, requests, stored } = await issuerThatAnswers(200, reply, { refreshTokenFile: "credential" });
  expect(await tokens.get()).toBe("t");
  expect(requests).toEqual([{ form: { grant_type: "refresh_token", refresh_token: "a-b:c", client_id: "my-node" } }]);
  expect(await stored()).toBe("next\n");
});

test("a refusal gives the issuer's reason", async () => {
  const { tokens } = await issuerThatAnswers(401, { error: "invalid_client" }, { clientSecretFile: "credential" });
  await expect(tokens.get()).rejects.toThrow(/answered 401: invalid_client$/);
});
