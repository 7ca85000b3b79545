import { NODE_UNUSABLE } from "./provisioned.ts";

const LEAST_NODE_VERSION = 20;

/** sh lines that set `$podferry_said`, and succeed if `$node` runs and is new enough. */
export const NODE_WORKS = `podferry_said=$("$node" --version 2>&1 </dev/null) &&
  case $podferry_said in v[2-9][0-9].*) ;; *) false ;; esac`;

/** sh lines that exit, telling the cause and the remedy, unless `$node` works on the machine that runs them. */
export const REQUIRE_NODE = `${NODE_WORKS} || {
  case $podferry_said in
    *GLIBC*) why="its C library ($(getconf GNU_LIBC_VERSION 2>&1)) is too old for this build of Node"
      fix="a Node built for an old glibc, such as conda-forge's" ;;
    *"format error"*|*"cannot execute binary"*|*"yntax error"*) why="this build of Node is not for its architecture ($(uname -m))"
      fix="a Node built for $(uname -m)" ;;
    v[0-9]*) why="Node $podferry_said is too old" fix="Node ${LEAST_NODE_VERSION} or later" ;;
    *) why=$podferry_said fix="a Node ${LEAST_NODE_VERSION} or later that runs there" ;;
  esac
  printf 'podferry: cannot run %s on %s: %s; set backend.nodePath to %s, or load one in backend.setup\\n' \\
    "$node" "$(uname -n)" "$why" "$fix" >&2
  exit ${NODE_UNUSABLE}
}
`;
