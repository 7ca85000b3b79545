import { freePort } from "@podferry/testkit/listening";
import { startNode, type TestNode } from "@podferry/testkit/test-node";
import { type SiteConfig, TestSite } from "@podferry/testkit/test-site";
import { CLIENT, Issuer } from "./issuer.ts";
import { startOauth2Proxy } from "./oauth2-proxy.ts";

export interface SiteChain {
  readonly node: TestNode;
  readonly site: TestSite;
  readonly proxyUrl: string;
  cleanUp(): Promise<void>;
}

/** API server → `podferry node` → oauth2-proxy → `podferry serve`, which gets this config. */
export async function startSiteChain(config: SiteConfig): Promise<SiteChain> {
  const undo: (() => unknown)[] = [];
  const cleanUp = async (): Promise<void> => {
    const step = undo.pop();
    try {
      await step?.();
    } finally {
      if (step) await cleanUp();
    }
  };
  try {
    const issuer = await Issuer.start();
    undo.push(() => issuer.close());
    const server = { listen: `127.0.0.1:${await freePort()}`, auth: { type: "none" } };
    const site = await TestSite.prepare({ ...config, server }, { "client-secret": CLIENT.secret });
    undo.push(() => site.cleanUp());
    await site.start();
    const proxy = await startOauth2Proxy(issuer, site.url);
    undo.push(() => proxy.daemon.stop("SIGKILL"));
    const oauth2 = {
      tokenUrl: `${issuer.url}/token`,
      clientId: CLIENT.id,
      clientSecretFile: site.path("client-secret"),
    };
    const node = await startNode({ config: { backend: { type: "interlink", url: proxy.url, oauth2 } } });
    undo.push(() => node.cleanUp());
    return { node, site, proxyUrl: proxy.url, cleanUp };
  } catch (error) {
    await cleanUp();
    throw error;
  }
}
