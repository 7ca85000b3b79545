import type { LogLimits } from "../options.ts";

interface ShimOptions {
  readonly logs: LogLimits;
  readonly stdin: boolean;
  /** Without a PID namespace, the command's background processes outlive it. */
  readonly stragglers: boolean;
  readonly diesWithParent: boolean;
  /** It costs four more processes, and the order between the two streams. */
  readonly splitsOutput?: boolean;
}

/** In an instance's directory, for attach: the latest of its stdout and of its stderr, each in the form of a log. */
export const STREAM_DIRS = ["stdout", "stderr"] as const;
const STREAM_LIMITS: LogLimits = { maxFileBytes: 2 ** 22, maxFiles: 2 };

const WAIT_FOR_CLAIM = `
trap '' HUP INT TERM
read -r _
read -r claim <claim
case $claim in *'"pid":'$$,*) ;; *) exit ;; esac
exec 3<&0 </dev/null`;

// The session holds Apptainer's FUSE helpers too, which leave the process group.
const DIE_WITH_PARENT = `
{
  read -r _ <&3
  for stat in /proc/[0-9]*/stat; do
    read -r line <"$stat" || continue
    set -- \${line##*) }
    [ "$4" != $$ ] || [ "$3" = $$ ] || kill -s KILL "\${line%% *}"
  done
  kill -s KILL 0
} &`;

// The holder keeps the input open between attaches, until podferry writes to \`release\`.
const HOLD_STDIN = `
mkfifo stdin release
exec 4<>stdin <stdin 5<>release
{ read -r _ <&5; } &
exec 4>&- 5>&-`;

// One that ignores the signal, or has left the group, may hold the pipe open. The writer has long drained it by then.
const END_STRAGGLERS = `
  kill -s TERM 0
  { sleep 2; kill -s KILL 0; } >/dev/null &`;

/**
 * Copies its input to files named for their first byte's offset, and drops the oldest, whether or not podferry runs.
 * `dd` is the one portable tool that stops after a while and never buffers; fewer reads than it was
 * asked for mean the end of the input. Each read may cost the time index 16
 * bytes, which count towards the limit. On a full disk output is dropped, so that the container goes on.
 */
function logWriter({ maxFileBytes, maxFiles }: LogLimits): string {
  return `{
  at=0 reads=0
  set -- 0
  while :; do
    said=$(LC_ALL=C dd bs=16384 count=256 2>&1 >>log.$at) || {
      case $(LC_ALL=C dd bs=16384 count=1 2>&1 >/dev/null) in 0+0*) break ;; esac
      continue
    }
    said=\${said%% records in*}
    [ $((\${said##*[!0-9+]})) -eq 256 ] || break
    size=$(($(wc -c <log.$at))) reads=$((reads + 256))
    [ $((size + 16 * reads)) -ge ${maxFileBytes} ] || continue
    at=$((at + size)) reads=0
    true >>log.$at
    set -- "$@" $at
    [ $# -le ${maxFiles} ] || { rm -f log.$1 times.$1; shift; }
  done
}`;
}

/** Both streams end up in the one that follows, as they do without this. */
function splitting(command: string): string {
  const [out, err] = STREAM_DIRS.map((dir) => `tee /dev/fd/3 | (cd ${dir} && ${logWriter(STREAM_LIMITS)})`);
  // The shell's own words, such as "Killed", are not the container's.
  return `{ { {${command}} 2>/dev/null 3>&- | ${out} 4>&-; } 4>&1 >/dev/null | ${err}; } 3>&1`;
}

/**
 * The `sh` program that outlives podferry beside each container. It runs in the instance's directory, leads a session,
 * and takes the launcher's command line as arguments. It goes ahead only if the claim names it, which it checks when
 * podferry says so or dies: so a kill at any point runs the command once or never. When it ends, the log is whole.
 */
export function shimScript({ logs, stdin, stragglers, diesWithParent, splitsOutput }: ShimOptions): string {
  const command = `
  (trap - HUP INT TERM; umask 022; exec "$@"${splitsOutput ? " 2>&4 4>&-" : " 2>&1"})
  echo $? 1<>exit${stragglers ? END_STRAGGLERS : ""}
`;
  return `${WAIT_FOR_CLAIM}${diesWithParent ? DIE_WITH_PARENT : ""}
exec 3<&-${stdin ? HOLD_STDIN : ""}
${splitsOutput ? splitting(command) : `{${command}}`} | ${logWriter(logs)}
kill -s KILL 0`;
}
