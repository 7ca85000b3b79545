import { readFile, writeFile } from "node:fs/promises";
import { text } from "node:stream/consumers";
import { shell, waitUntil } from "@podferry/testkit";
import { runProgram } from "@podferry/testkit/run-program";
import { TestSite } from "@podferry/testkit/test-site";
import { describe, expect, test } from "vitest";
import { WebSocket } from "ws";
import { AUDIENCE, CLIENT, Issuer } from "../src/site/issuer.ts";
import { openSiteUser, podOf } from "../src/site/site-user.ts";

const listen = "127.0.0.1:0";
const statusWith = async (site, token) =>
  (await site.ask("POST", "/pinglink", undefined, { headers: { authorization: `Bearer ${token}` } })).status;

/** Uses a request, the watch and a session, each of which authenticates by itself. */
async function runsAPod(user) {
  const pod = podOf({ containers: [shell("app", "exec sleep 300")] });
  const { uid } = pod.metadata;
  expect(await user.provider.create({ pod })).toEqual({ outcome: "accepted" });
  await user.reach(uid, "Running");
  const session = await user.provider.exec({ uid, container: "app" }, ["echo", "hi"], { stdin: false, tty: false });
  expect(await text(session.stdout)).toBe("hi\n");
  await user.provider.delete(uid, { gracePeriodSeconds: 0 });
  await user.reach(uid, "Failed");
}

async function issue(site, name, subject, signer?) {
  const files = ["-keyout", site.path(`${name}.key`), "-out", site.path(`${name}.crt`)];
  const signed = signer
    ? [
        "-CA",
        site.path(`${signer}.crt`),
        "-CAkey",
        site.path(`${signer}.key`),
        "-addext",
        "subjectAltName=DNS:site.test",
      ]
    : [];
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"];
  await runProgram("openssl", ["req", "-x509", ...key, "-subj", `/CN=${subject}`, ...files, ...signed]);
  return { cert: await readFile(site.path(`${name}.crt`)), key: await readFile(site.path(`${name}.key`)) };
}

describe.concurrent("authentication", () => {
  test.for([
    [{ listen: "192.0.2.1:0", auth: { type: "none" } }, "anyone who reaches 192.0.2.1"],
    [{ listen }, "every user of this machine"],
    [{ auth: { type: "bearer", tokenFile: "empty" } }, "holds no token"],
    [{ listen: "unix://empty" }, "server.listen"],
  ])("refuses to start with %j", async ([server, problem], { onTestFinished }) => {
    const site = await TestSite.prepare({ server }, { empty: "\n" });
    onTestFinished(() => site.cleanUp());
    await expect(site.start()).rejects.toThrow();
    const stderr = expect.stringMatching(new RegExp(`^podferry: .*${problem}.*\\n  fix: `));
    expect(await site.daemon.ended).toMatchObject({ exitCode: 2, stderr });
    expect(await readFile(site.path("empty"), "utf8")).toBe("\n");
  });

  test("none: on a unix socket, for anything but a web page", async ({ onTestFinished }) => {
    const site = await TestSite.start();
    onTestFinished(() => site.cleanUp());
    const user = await openSiteUser(site.path("user"), { url: site.url });
    onTestFinished(() => user.provider.close());
    await runsAPod(user);
    expect(await site.ask("POST", "/pinglink", undefined, { headers: { origin: "https://page.test" } })).toMatchObject({
      status: 403,
    });
  });

  test("bearer: both ends follow their token files", async ({ onTestFinished }) => {
    const files = { accepted: "\uFEFF# two at a time\r\nfirst\r\nsecond\r\n", own: "\uFEFFsecond\r\n" };
    const site = await TestSite.start({ server: { listen, auth: { type: "bearer", tokenFile: "accepted" } } }, files);
    onTestFinished(() => site.cleanUp());
    expect(await Promise.all(["first", "second", "firs", ""].map((token) => statusWith(site, token)))).toEqual([
      200, 200, 401, 401,
    ]);
    for (const path of ["/metrics", "/podferry/v1", "/podferry/v1/watch"])
      expect(await site.ask("GET", path)).toMatchObject({ status: 401 });
    expect(await site.ask("GET", "/healthz")).toMatchObject({ status: 200 });
    const socket = new WebSocket(`${site.url}/podferry/v1/session`);
    expect(await new Promise((resolve) => socket.on("error", resolve).on("open", resolve))).toMatchObject({
      message: expect.stringContaining("401"),
    });

    const user = await openSiteUser(site.path("user"), { url: site.url, tokenFile: site.path("own") });
    onTestFinished(() => user.provider.close());
    expect(await user.provider.health()).toEqual({ reachable: true });
    await writeFile(site.path("accepted"), "third");
    expect(await user.provider.health()).toEqual({
      reachable: false,
      cause: expect.stringContaining("token is not valid"),
    });
    await writeFile(site.path("own"), "third");
    await runsAPod(user);
    expect(site.daemon.output).not.toMatch(/second|third/);
  });

  test("oidc: checks each claim, follows key rotation, and takes both grants", async ({ onTestFinished }) => {
    const [issuer, stranger] = await Promise.all([Issuer.start(), Issuer.start()]);
    onTestFinished(() => [issuer, stranger].map((each) => each.close()));
    const auth = {
      type: "oidc",
      issuer: issuer.url,
      audience: AUDIENCE,
      allowedSubjects: [CLIENT.id],
      allowedGroups: ["physics"],
    };
    issuer.down = true;
    const site = await TestSite.start(
      { server: { listen, auth } },
      { secret: `${CLIENT.secret}\n`, refresh: issuer.refreshToken },
    );
    onTestFinished(() => site.cleanUp());
    const old = await issuer.token();
    expect(await statusWith(site, old)).toBe(503);
    issuer.down = false;
    await waitUntil("discovery", async () => (await statusWith(site, old)) === 200);

    for (const [claims, status] of [
      [{ sub: "someone", groups: ["biology", "physics"] }, 200],
      [{ sub: "someone", groups: "astrophysics" }, 403],
      [{ aud: "elsewhere" }, 401],
      [{ iss: stranger.url }, 401],
      [{ exp: 1 }, 401],
      [{ exp: undefined }, 401],
    ]) {
      expect([claims, await statusWith(site, await issuer.token(claims))]).toEqual([claims, status]);
    }
    const unsigned = `${Buffer.from('{"alg":"none"}').toString("base64url")}.${old.split(".")[1]}.`;
    for (const token of [unsigned, await stranger.token({ iss: issuer.url }), "nonsense"])
      expect(await statusWith(site, token)).toBe(401);

    const oauth2 = { tokenUrl: `${issuer.url}/token`, clientId: CLIENT.id };
    const service = await openSiteUser(site.path("a"), {
      url: site.url,
      oauth2: { ...oauth2, clientSecretFile: site.path("secret") },
    });
    onTestFinished(() => service.provider.close());
    await runsAPod(service);
    expect(issuer.grants).toEqual(["client_credentials"]);

    await issuer.rotateKey();
    await waitUntil("the new key", async () => (await statusWith(site, await issuer.token())) === 200);
    expect(await statusWith(site, old)).toBe(401);
    await waitUntil("a new token", async () => (await service.provider.health()).reachable);

    // Each refresh token works once, so the second start needs the one that the first was given.
    for (const _start of [1, 2]) {
      const person = await openSiteUser(site.path("b"), {
        url: site.url,
        oauth2: { ...oauth2, refreshTokenFile: site.path("refresh") },
      });
      expect(await person.provider.health().finally(() => person.provider.close())).toEqual({ reachable: true });
    }
  });

  test("mtls: wants a listed name from its own authority, and picks up a renewed certificate", async ({
    onTestFinished,
  }) => {
    const auth = { type: "mtls", clientCaFile: "ca.crt", allowedSubjects: ["node"] };
    const site = await TestSite.prepare({
      server: { listen, auth, tls: { certFile: "site.crt", keyFile: "site.key" } },
    });
    onTestFinished(() => site.cleanUp());
    const trust = { ca: (await issue(site, "ca", "authority")).cert, servername: "site.test" };
    await issue(site, "site", "old", "ca");
    await site.start();
    const callers = [
      await issue(site, "node", "node", "ca"),
      await issue(site, "other", "other", "ca"),
      await issue(site, "forged", "node"),
      {},
    ];
    const replies = await Promise.all(
      callers.map((caller) => site.ask("POST", "/pinglink", undefined, { ...trust, ...caller })),
    );
    expect(replies.map(({ status }) => status)).toEqual([200, 403, 401, 401]);

    const tls = { certFile: site.path("node.crt"), keyFile: site.path("node.key"), serverName: "site.test" };
    const wary = await openSiteUser(site.path("wary"), { url: site.url, tls });
    onTestFinished(() => wary.provider.close());
    expect(await wary.provider.health()).toEqual({ reachable: false, cause: expect.stringContaining("certificate") });
    const user = await openSiteUser(site.path("user"), {
      url: site.url,
      tls: { ...tls, caFile: site.path("ca.crt") },
    });
    onTestFinished(() => user.provider.close());
    await runsAPod(user);

    await issue(site, "site", "renewed", "ca");
    await waitUntil(
      "the renewal",
      async () =>
        (await site.open("GET", "/healthz", undefined, trust)).resume().socket.getPeerCertificate().subject.CN ===
        "renewed",
    );
  });
});
