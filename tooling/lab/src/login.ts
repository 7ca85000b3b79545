export interface LabLogin {
  readonly host: string;
  readonly port: number;
  readonly user: string;
  readonly privateKeyFile: string;
  readonly knownHostsFile: string;
}

/** The config's `backend.ssh` for a service behind sshd. `lab` is what `startLab` returned. */
export function labLogin(lab: (name: string) => string): LabLogin {
  return {
    host: lab("LAB_SSH_HOST"),
    port: Number(lab("LAB_SSH_PORT")),
    user: lab("LAB_SSH_USER"),
    privateKeyFile: lab("LAB_SSH_KEY"),
    knownHostsFile: lab("LAB_SSH_KNOWN_HOSTS"),
  };
}
