import { homedir } from "node:os";
import { runProgram } from "./run-program.ts";

/** Says which of the certificates that OpenSSH would offer, from these files or the agent, has expired. */
export async function findExpiredCertificate(files: readonly string[], cwd: string): Promise<string | undefined> {
  const agent = await runProgram(["ssh-add", "-L"], {});
  const sources = [
    ...files.map((file) => ({ name: file, path: file.replace(/^~(?=\/)/, homedir()), stdin: "" })),
    { name: "in the SSH agent", path: "-", stdin: agent.stdout },
  ];
  for (const { name, path, stdin } of sources) {
    const { stdout } = await runProgram(["ssh-keygen", "-L", "-f", path], { cwd, stdin });
    const ends = [...stdout.matchAll(/Valid: .*(?:to|before) (\S+)/g)].map((match) => `${match[1]}Z`);
    const expiry = ends.find((end) => Date.parse(end) <= Date.now());
    if (expiry) return `the SSH certificate ${name} expired at ${expiry}`;
  }
  return undefined;
}
