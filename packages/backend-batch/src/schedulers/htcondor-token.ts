import { messageOf } from "@podferry/core";
import { readTextFile } from "@podferry/system/text";
import { withTimeLimit } from "@podferry/system/waiting";
import { quote } from "../ssh/quote.ts";
import type { SiteShell } from "../ssh/site-shell.ts";
import { upload } from "../ssh/upload.ts";

const REMOVAL_PATIENCE_MS = 5000;

interface SiteToken {
  /** Assignments to put before an HTCondor command. */
  readonly environment: string;
  /** Copies the token to the submit host if it has changed. Rejects if it has expired. */
  refresh(): Promise<void>;
  /** Removes the copy for good, if the submit host answers soon. */
  withdraw(): Promise<void>;
}

function expiryMs(token: string): number {
  try {
    return JSON.parse(Buffer.from(token.split(".")[1] ?? "", "base64url").toString()).exp * 1000;
  } catch {
    return Number.NaN;
  }
}

/** Serves as a SciToken or as an IDTOKEN, whichever the schedd takes. */
export function siteToken(shell: SiteShell, localFile: string, siteDir: string): SiteToken {
  const path = `${siteDir}/token`;
  let copy: { readonly token: string; readonly done: Promise<void> } | undefined;
  let isWithdrawn = false;
  return {
    environment: [
      `BEARER_TOKEN_FILE=${quote(path)}`,
      `_CONDOR_SEC_TOKEN_DIRECTORY=${quote(siteDir)}`,
      "_CONDOR_SEC_CLIENT_AUTHENTICATION_METHODS=IDTOKENS,SCITOKENS",
    ].join(" "),
    async refresh() {
      const text = await readTextFile(localFile).catch((error) => {
        throw new Error(`cannot read remote.tokenFile: ${messageOf(error)}`);
      });
      const token = text.trim();
      if (expiryMs(token) <= Date.now()) {
        throw new Error(`the token in ${localFile} expired at ${new Date(expiryMs(token)).toISOString()}; renew it`);
      }
      if (isWithdrawn) throw new Error("podferry is shutting down");
      if (copy?.token !== token) copy = { token, done: upload(shell, path, `${token}\n`) };
      await copy.done.catch((error) => {
        copy = undefined;
        throw error;
      });
    },
    async withdraw() {
      if (isWithdrawn) return;
      isWithdrawn = true;
      await withTimeLimit(REMOVAL_PATIENCE_MS, undefined, async (signal) => {
        await copy?.done.catch(() => {});
        await shell.run('rm -f "$1" && rmdir "$2"', { args: [path, siteDir], signal });
      }).catch(() => {});
    },
  };
}
