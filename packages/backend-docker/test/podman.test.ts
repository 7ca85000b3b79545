import { once } from "node:events";
import { createServer } from "node:http";
import { runDoctor } from "@podferry/testkit/test-provider";
import { expect, onTestFinished, test } from "vitest";
import { dockerBackend } from "../src/index.ts";
import { openNode } from "./harness.ts";

test("Podman is refused by name, at the start and by doctor", async () => {
  const reply = { ServerVersion: "5.8.0", OSType: "linux", Components: [{ Name: "Podman Engine", Version: "5.8.0" }] };
  const podman = createServer((_, response) => response.end(JSON.stringify(reply)));
  await once(podman.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void podman.close());
  const host = `tcp://127.0.0.1:${podman.address().port}`;
  const [message, fix] = ["is Podman 5.8.0", "local backend"].map((words) => expect.stringContaining(words));

  await expect(openNode({ host })).rejects.toMatchObject({ name: "SetupError", message, fix });
  expect(await runDoctor(dockerBackend, { host })).toMatchObject([{ result: "failed", detail: message, fix }]);
});
