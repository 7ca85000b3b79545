import { podOf } from "@podferry/testkit";
import { expect, test } from "vitest";
import { pullCredentials } from "./credentials.ts";
import { parseImageReference, rewriteImage } from "./reference.ts";

const digest = `sha256:${"a".repeat(64)}`;

test.each([
  ["busybox", { registry: "docker.io", repository: "library/busybox" }],
  ["localhost:5000/a/b:1.0", { registry: "localhost:5000", repository: "a/b", tag: "1.0" }],
  ["example.org:5000/a", { registry: "example.org:5000", repository: "a" }],
  [`team/app@${digest}`, { registry: "docker.io", repository: "team/app", digest }],
  ...["", "UPPER", "a b", "-x", "a:", "a//b", "/abs.sif", "a@sha256:1", "a\n"].map((name) => [name, undefined]),
])("the image name %j", (name, parsed) => expect(parseImageReference(name)).toEqual(parsed));

test("a rewrite sees the full name", () => {
  const settings = { images: { rewrite: [{ from: "docker.io/", to: "mirror.example.org/" }] } };
  expect(rewriteImage("busybox:1.36", settings)).toBe("mirror.example.org/library/busybox:1.36");
  expect(rewriteImage("example.org/a", settings)).toBe("example.org/a");
});

test("a credential goes only to the registry that it is for", () => {
  const auths = {
    "https://index.docker.io/v1/": { auth: btoa("hub:p:w") },
    "*.example.org/team": { username: "team", password: "x" },
  };
  const input = {
    pod: podOf({ imagePullSecrets: [{ name: "gone" }, { name: "pull" }] }),
    secrets: [{ metadata: { name: "pull" }, data: { ".dockerconfigjson": btoa(JSON.stringify({ auths })) } }],
  };
  expect(pullCredentials(input, "busybox")).toEqual([{ registry: "docker.io", username: "hub", password: "p:w" }]);
  expect(pullCredentials(input, "eu.example.org/team/app")).toMatchObject([{ username: "team" }]);
  expect(pullCredentials(input, "eu.example.org/other/app")).toEqual([]);
  expect(pullCredentials(input, "eu.example.org.invalid/team/app")).toEqual([]);
});
