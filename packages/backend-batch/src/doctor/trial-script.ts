import { quote } from "../shell/quote.ts";

const MARK = "podferry-doctor";

/** Apptainer needs an image, so it gets an empty one with the machine's own programs bound in. */
function apptainerTrial(path: string): string {
  return `(root=$(mktemp -d) || exit; trap 'rm -rf "$root"' EXIT; set --
    for dir in /usr /bin /lib /lib64; do [ -e $dir ] && mkdir "$root$dir" && set -- "$@" --bind $dir; done
    mkdir "$root/etc" "$root/proc" "$root/sys" "$root/dev" "$root/tmp"
    ${quote(path)} --silent exec --containall --no-home --pwd / "$@" "$root" /bin/sh -c :)`;
}

/** Runs in the trial job before its pod, after `setup`, and writes what it finds to the job's stderr. */
export function trialScript(jobsDir: string, apptainerPath: string): string {
  return `try() { if said=$(eval "$2" 2>&1); then result=ok; else result=failed; fi; echo "${MARK} $1 $result" $said; }
set -f
try node '"$node" --version && echo on $(uname -n)'
try shared ${quote(`test -d ${quote(jobsDir)}`)}
try bubblewrap 'bwrap --unshare-user --unshare-pid --ro-bind / / --proc /proc true'
try apptainer ${quote(apptainerTrial(apptainerPath))}`;
}

export interface Finding {
  readonly isOk: boolean;
  readonly said: string;
}

export function readTrial(stderr: string): Map<string, Finding> {
  const lines = stderr.matchAll(new RegExp(`^${MARK} (\\w+) (ok|failed) ?(.*)$`, "gm"));
  return new Map([...lines].map(([, name = "", result, said = ""]) => [name, { isOk: result === "ok", said }]));
}
