import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import type { Mount } from "@podferry/core";
import { isWithin } from "@podferry/core/resolve";

const SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/sys"];

/** Programs need these. The rest of /etc may hold credentials. */
const SETTINGS =
  /^(alternatives|ld\.so\.cache|passwd|group|nsswitch\.conf|localtime|os-release|services|protocols|mime\.types|fonts|crypto-policies|java.*|R)$/;
const TRUST_STORES = ["ssl/certs", "ssl/openssl.cnf", "pki/tls/certs", "pki/tls/cert.pem", "pki/ca-trust"];

/** Each bind makes bubblewrap read the whole mount table again. */
const MAX_BINDS = 256;

function show(path: string): string[] {
  return lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path];
}

/** An overlay would lose them, so the kernel refuses one. */
function holdsMounts(dir: string): boolean {
  return readFileSync("/proc/self/mounts", "utf8").includes(` ${dir}/`);
}

function deepestExisting(path: string): string {
  return existsSync(path) ? path : deepestExisting(dirname(path));
}

/** The part of the host that a bubblewrap container sees, read-only. */
export class HostView {
  readonly #shown: readonly string[];
  readonly #hidden: readonly string[];
  /** Builds the view on an empty root. */
  readonly options: readonly string[];

  constructor(extra: readonly string[], stateDir: string) {
    const etc = [...readdirSync("/etc").filter((name) => SETTINGS.test(name)), ...TRUST_STORES];
    const settings = etc.map((name) => join("/etc", name)).filter((path) => !extra.some((dir) => isWithin(dir, path)));
    const system = [...SYSTEM, ...settings].filter(existsSync);
    this.#shown = [...system, ...extra];
    const state = existsSync(stateDir) ? realpathSync(stateDir) : stateDir;
    this.#hidden = this.#shown.flatMap((dir) =>
      isWithin(realpathSync(dir), state) && (extra.includes(dir) || !lstatSync(dir).isSymbolicLink())
        ? [join(dir, relative(realpathSync(dir), state))]
        : [],
    );
    this.options = [...system.flatMap(show), ...extra.flatMap((dir) => ["--ro-bind", dir, dir])];
  }

  /** Covers podferry's state where a shown directory holds it. */
  get masks(): string[] {
    return this.#hidden.flatMap((path) => ["--tmpfs", path]);
  }

  shows(path: string): boolean {
    return this.#shown.some((dir) => isWithin(dir, path));
  }

  /** Where a path of the container really is, given links such as /bin to /usr/bin. */
  resolve(path: string): string {
    if (isWithin("/var/run", path)) return path.slice("/var".length);
    if (!this.shows(path)) return path;
    const known = deepestExisting(path);
    const real = realpathSync(known);
    return this.shows(real) ? join(real, relative(known, path)) : path;
  }

  /** Makes the shown directories in which a mount point or `cwd` is missing writable, without touching the host. */
  makeRoom(mounts: readonly Mount[], cwd: string, canOverlay: () => boolean): string[] {
    const missing = [...mounts.map(({ target }) => target), cwd].filter(
      (path) =>
        this.shows(path) &&
        !existsSync(path) &&
        !mounts.some(({ target }) => path !== target && isWithin(target, path)),
    );
    const parents = [...new Set(missing.map(deepestExisting))].filter((path) => statSync(path).isDirectory()).sort();
    return parents.flatMap((parent) => {
      const names = readdirSync(parent);
      if (names.length > MAX_BINDS && !holdsMounts(parent) && canOverlay())
        return ["--overlay-src", parent, "--tmp-overlay", parent];
      return ["--tmpfs", parent, ...names.flatMap((name) => show(join(parent, name)))];
    });
  }
}
