#!/usr/bin/env bash
# Installs oauth2-proxy unless it is there, and prints its path. Each test starts its own, so there is no `up`.
set -euo pipefail
dir=${LAB_DIR:-/var/tmp/podferry-lab}/oauth2-proxy
mkdir -p "$dir"
exec 9>"$dir/lock"
flock 9
[[ -x $dir/tools/bin/oauth2-proxy ]] || micromamba create -qy -p "$dir/tools" -c conda-forge oauth2-proxy >&2
echo "$dir/tools/bin/oauth2-proxy"
