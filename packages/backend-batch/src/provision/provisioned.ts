/** What a job needs on the submit host. Paths are absolute, and shared by all jobs. */
export interface Provisioned {
  readonly runnerPath: string;
  /** Our own Node, if the site has none. */
  readonly uploadedNodePath?: string;
  readonly launcherPaths: readonly string[];
  /** The submit host's, as `uname -m` gives it. */
  readonly architecture: string;
  readonly hasSubordinateIds: boolean;
  /**
   * Lines for the top of a job's script. They run `setup` with its output on stderr, and set `$node`. If that cannot
   * run, they print the cause and the remedy to stderr, and exit with `NODE_UNUSABLE`. With `transferred`, our Node is
   * taken from the current directory.
   */
  preamble(options: { readonly transferred: boolean }): string;
}

export const NODE_UNUSABLE = 97;
