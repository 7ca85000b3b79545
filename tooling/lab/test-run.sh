# Sourced, in the repository's root, by ./test and .ci/run. At their exit it stops the lab services that they started.

has() { command -v "$1" >/dev/null; }
is_root_with_apt() { [ "$(id -u)" = 0 ] && has apt-get; }
services_up() { { tooling/lab/lab status 2>/dev/null || true; } | awk '$2 == "up" { printf " %s ", $1 }'; }
start_lab() { if is_root_with_apt && has micromamba; then tooling/lab/lab up "$@"; fi; }

stop_started() {
  wait
  started=
  for service in $(services_up); do
    case $up_before in *" $service "*) ;; *) started="$started $service" ;; esac
  done
  [ -z "$started" ] || tooling/lab/lab down $started
}

# The launcher is built for both architectures, and tested under gcc's sanitizers.
install_compilers() {
  is_root_with_apt || return 0
  case $(uname -m) in x86_64) other=aarch64 libc=arm64 ;; *) other=x86-64 libc=amd64 ;; esac
  compilers="gcc libc6-dev gcc-$other-linux-gnu libc6-dev-$libc-cross"
  dpkg -s $compilers >/dev/null 2>&1 ||
    { apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qqy install --no-install-recommends $compilers >/dev/null; }
}

# A first start of the lab installs for minutes, so it goes on behind the build and all checks that need no service.
build_while_lab_starts() {
  install_compilers
  start_lab htcondor cluster & # the slowest two, which need nothing from the build
  tooling/bootstrap.sh </dev/null
  start_lab &
  lab_start=$!
}

run_all_tests() {
  status=0
  pnpm exec vitest run --project unit || status=$?
  # Otherwise the installs would count against the time limit of whichever test asks first.
  wait "$lab_start"
  pnpm exec vitest run --project integration --project exclusive
  return $status
}

PATH=$PWD/.tools/node_modules/.bin:$PATH
up_before=$(services_up)
trap stop_started EXIT
trap 'exit 130' INT TERM
