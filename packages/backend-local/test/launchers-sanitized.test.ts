import { chmodSync, chownSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compileWithSanitizers } from "@podferry/launcher/compile";
import { afterAll } from "vitest";
import { becomeUser, NOBODY } from "./support/accounts.ts";
import { lab } from "./support/available.ts";
import { nativeSuites } from "./support/native-cases.ts";

const launcher = lab ? join(mkdtempSync(join(tmpdir(), "podferry-sanitized-")), "launcher") : "";
if (lab) {
  await compileWithSanitizers(launcher);
  chmodSync(launcher, 0o755);
  chownSync(join(launcher, ".."), NOBODY.uid, NOBODY.gid);
  afterAll(() => rmSync(join(launcher, ".."), { recursive: true }));
}

becomeUser(NOBODY);
nativeSuites(() => launcher);
