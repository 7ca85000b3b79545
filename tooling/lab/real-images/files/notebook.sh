#!/bin/bash
# Prepares the user's home. Started as root, it first gives the home to analyst and becomes that user.
set -euo pipefail
if (($(id -u) == 0)); then
  chown -R analyst:users /home/analyst
  HOME=/home/analyst exec setpriv --reuid analyst --regid users --init-groups "$0" "$@"
fi
mkdir -p "$HOME/.local/bin"
PATH=$HOME/.local/bin:$PATH exec "$@"
