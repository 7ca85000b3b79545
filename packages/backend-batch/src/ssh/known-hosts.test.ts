import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeHostKey, knownKeysOf } from "./known-hosts.ts";

const KEY = Buffer.from("the key");
const [right, wrong] = [KEY, Buffer.from("another")].map((key) => `ssh-ed25519 ${key.toString("base64")}`);
const judge = (text, name = "login.example.org") => judgeHostKey(knownKeysOf(text, name), KEY);

test.each([
  [`\uFEFFother,LOGIN.example.org ${right} comment\r\n`, "trusted"],
  [`*.example.or? ${right}`, "trusted"],
  [`login.example.org ${wrong}\nlogin.example.org ${right}`, "trusted"],
  [`*.example.org,!login.* ${right}`, "unknown"],
  [`login-example.org ${right}\n#login.example.org,* ${right}`, "unknown"],
  [`[login.example.org]:2222 ${right}`, "unknown"],
  [`login.example.org ${wrong}`, "changed"],
  [`login.example.org ${right}\n@revoked * ${right}`, "revoked"],
  [`@cert-authority * ${right}`, "certificate-only"],
])("%j is %s", (text, verdict) => {
  expect(judge(text)).toBe(verdict);
});

test("no text without the key makes it trusted", () => {
  const line = fc.tuple(fc.constantFrom("", "@", "|1|", "*"), fc.string(), fc.constantFrom("", ` ${wrong}`));
  const property = fc.property(
    fc.array(line),
    (lines) => judge(lines.map((parts) => parts.join("")).join("\n")) !== "trusted",
  );
  fc.assert(property, { seed: 1 });
});
