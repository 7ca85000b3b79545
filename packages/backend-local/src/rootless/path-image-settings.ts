/** A SIF or a directory has no record of its accounts, and may set its variables by scripts. So it is asked. */
import { type Accounts, type ImageConfig, type PathImage, parseVariables } from "@podferry/images";
import type { Step } from "@podferry/launcher";
import { DEFAULT_PATH } from "../processes/find-command.ts";

export interface ImageSettings {
  readonly config: ImageConfig;
  readonly accounts: Accounts;
}

const SET_BY_THE_SHELL = ["PWD", "OLDPWD", "SHLVL", "_"];
const APPTAINERS_OWN = ["01-base.sh", "94-appsbase.sh", "95-apps.sh", "99-base.sh", "99-runtimevars.sh"];
/** It repeats the OCI variables as shell text, which mangles them. */
const CONVERTED = "10-docker2singularity.sh";

function printVariables({ config, isConverted }: PathImage): Step[] {
  const skipped = [...APPTAINERS_OWN, ...(isConverted ? [CONVERTED] : [])].join("|");
  const script = `for script in /.singularity.d/env/*.sh; do
    case \${script##*/} in ${skipped}) ;; *) [ ! -f "$script" ] || . "$script" >/dev/null ;; esac
  done
  /bin/cat /proc/self/environ || /usr/bin/cat /proc/self/environ`;
  // Apptainer reads them with a shell that knows bash's syntax.
  const inBestShell = '[ -x /bin/bash ] && exec /bin/bash -c "$0"; eval "$0"';
  return [
    ["capabilities", 0],
    ["env", ...[...new Map([["PATH", DEFAULT_PATH], ...config.env])].map((variable) => variable.join("="))],
    ["exec", "/bin/sh", "-c", inBestShell, script],
  ];
}

/** `runInside` takes the steps in a throw-away container of the image, and returns what they print. */
export async function askImage(
  image: PathImage,
  runInside: (steps: readonly Step[]) => Promise<Buffer>,
): Promise<ImageSettings> {
  const accounts: Step[] = [
    ["print", "/etc/passwd"],
    ["print", "/etc/group"],
  ];
  const withScripts = image.hasScripts && runInside([...accounts, ...printVariables(image)]);
  // An image with no shell has no scripts that could run.
  const said = (await Promise.resolve(withScripts).catch(() => false as const)) || (await runInside(accounts));
  const [passwd = "", group = "", ...entries] = String(said).split("\0");
  const variables = parseVariables(entries).filter(([name]) => !SET_BY_THE_SHELL.includes(name));
  return {
    config: { ...image.config, env: [...new Map([...image.config.env, ...variables])] },
    accounts: { passwd, group },
  };
}
