import { mkdtemp, writeFile } from "node:fs/promises";
import { type IncomingMessage, request as plainRequest } from "node:http";
import { type RequestOptions, request as tlsRequest } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { removeTree } from "@podferry/system/files";
import { RunningCommand } from "./run-command.ts";

export interface SiteConfig {
  readonly server?: object;
  readonly [section: string]: unknown;
}

/** `podferry serve`. Unless the config says otherwise it runs plain processes, behind a unix socket. */
export class TestSite {
  url = "";
  daemon: RunningCommand | undefined;

  private constructor(readonly dir: string) {}

  /** `files` go beside the config. */
  static async prepare(config: SiteConfig = {}, files: Readonly<Record<string, string>> = {}): Promise<TestSite> {
    const site = new TestSite(await mkdtemp(join(tmpdir(), "site-")));
    const defaults = {
      stateDir: "state",
      backend: { type: "local", launcher: "plain" },
      security: { trustPods: true },
    };
    const server = { listen: "unix://site.sock", ...config.server };
    const all = { ...files, "podferry.json": JSON.stringify({ ...defaults, ...config, server }) };
    for (const [name, content] of Object.entries(all)) await writeFile(site.path(name), content);
    return site;
  }

  static async start(...args: Parameters<typeof TestSite.prepare>): Promise<TestSite> {
    const site = await TestSite.prepare(...args);
    await site.start().catch(async (error: unknown) => {
      await site.cleanUp();
      throw error;
    });
    return site;
  }

  path(name: string): string {
    return join(this.dir, name);
  }

  async start(): Promise<void> {
    this.daemon = new RunningCommand(["serve", "--config", this.path("podferry.json")]);
    this.url = JSON.parse(await this.daemon.untilPrinted(/^.*"msg":"serving".*\n/m)).url;
  }

  /** A Buffer is sent as it is, and anything else as JSON. */
  open(method: string, path: string, body?: unknown, options: RequestOptions = {}): Promise<IncomingMessage> {
    const payload = Buffer.isBuffer(body) ? body : Buffer.from(body === undefined ? "" : JSON.stringify(body));
    const socketPath = /^unix:\/\/(.+)/.exec(this.url)?.[1];
    const headers =
      options.headers && "transfer-encoding" in options.headers ? {} : { "content-length": payload.length };
    const request = this.url.startsWith("https:") ? tlsRequest : plainRequest;
    return new Promise((resolve, reject) => {
      const all = { ...options, method, socketPath, agent: false, headers: { ...headers, ...options.headers } };
      request((socketPath ? "http://localhost" : this.url) + path, all, resolve)
        .on("error", reject)
        .end(payload);
    });
  }

  async ask(...args: Parameters<TestSite["open"]>): Promise<{ status?: number; body: string }> {
    const response = await this.open(...args);
    return { status: response.statusCode, body: await text(response) };
  }

  async cleanUp(): Promise<void> {
    await this.daemon?.stop();
    await removeTree(this.dir);
  }
}
