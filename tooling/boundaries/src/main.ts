// Checks the imports of the repository in the working directory: pnpm boundaries
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { violations } from "./rules.ts";

const patterns = ["apps/*.ts", "packages/*.ts", "tooling/*.ts"];
const listing = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard", ...patterns]);
const files = listing.toString().split("\0").filter(existsSync);
const found = files.flatMap((file) => violations(file, readFileSync(file, "utf8")));

for (const violation of found) console.error(violation);
console.log(`Checked the imports of ${files.length} files: ${found.length} cross a boundary.`);
if (found.length > 0 || files.length === 0) process.exitCode = 1;
