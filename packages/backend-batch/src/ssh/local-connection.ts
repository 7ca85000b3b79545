import { dialTcp } from "@podferry/network/link";
import type { Connection } from "./connection.ts";
import { processChannel } from "./process-channel.ts";

// Slurm copies the submitter's environment into the job, so the daemon's own secrets must stay behind.
const SITE_VARIABLES =
  /^(PATH|HOME|USER|LOGNAME|SHELL|TMPDIR|LD_LIBRARY_PATH|KRB5CCNAME|SLURM_CONF(_SERVER)?|CONDOR_CONFIG|(_CONDOR|SBATCH|APPTAINER|X509|SSL_CERT)_\w+|(HTTPS?|NO)_PROXY)$/i;

/** For a podferry that is already on the submit host. */
export async function connectLocally(): Promise<Connection> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => SITE_VARIABLES.test(name)));
  return {
    start: (command) => processChannel(["/bin/sh", "-c", command], env),
    forward: dialTcp,
    isAlive: async () => true,
    close: async () => {},
  };
}
