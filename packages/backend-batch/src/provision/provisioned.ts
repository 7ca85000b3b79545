/** What a job needs on the submit host. Paths are absolute. Each job gets links to them in its directory. */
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
   * run, they print the cause and the remedy to stderr, and exit with `NODE_UNUSABLE`. Our Node is taken from `dir`, an sh word,
   * if that is given.
   */
  preamble(dir?: string): string;
}

export const NODE_UNUSABLE = 97;

export function programsOf({ runnerPath, uploadedNodePath, launcherPaths }: Provisioned): string[] {
  return [runnerPath, ...(uploadedNodePath === undefined ? [] : [uploadedNodePath]), ...launcherPaths];
}
