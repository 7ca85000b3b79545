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

/** The config's `images` section that takes `busybox:1.36` from the lab's registry. */
export function publicBusybox(lab: (name: string) => string): { rewrite: { from: string; to: string }[] } {
  return { rewrite: [{ from: "docker.io/library/", to: `${lab("LAB_REGISTRY")}/` }] };
}
