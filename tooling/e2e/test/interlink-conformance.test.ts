import { readdir } from "node:fs/promises";
import { describeBackend } from "@podferry/conformance";
import { interlinkBackend } from "@podferry/interlink";
import { labAvailable, startLab } from "@podferry/lab";
import { TestSite } from "@podferry/testkit/test-site";
import { afterAll, beforeAll, describe } from "vitest";

describe.runIf(labAvailable("conformance through the plugin server", "sshd"))("through podferry serve", () => {
  let site: TestSite;
  beforeAll(async () => {
    // This service installs bubblewrap and busybox.
    await startLab("sshd");
    const config = {
      backend: { type: "local", launcher: "bubblewrap" },
      lifecycle: { backoff: { initialSeconds: 1, maxSeconds: 2 } },
      server: { listen: "127.0.0.1:0", auth: { type: "bearer", tokenFile: "token" } },
    };
    site = await TestSite.start(config, { token: "conformance\n" });
  });
  afterAll(() => site?.cleanUp());

  describeBackend(interlinkBackend, {
    config: () => ({ url: site.url, tokenFile: site.path("token") }),
    leftovers: async (uid) => (await readdir(site.path("state/pods"))).filter((name) => name === uid),
  });
});
