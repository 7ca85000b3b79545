#!/bin/sh
# Installs the dependencies and builds the command, with only Node and npm present. pnpm goes into .tools/.
set -eu
cd "$(dirname "$0")/.."

node -e 'const [major, minor] = process.versions.node.split(".").map(Number); process.exit(major * 1000 + minor < 20020 ? 1 : 0)' || {
  echo "podferry needs Node.js 20.20 or later: see https://nodejs.org" >&2
  exit 2
}

want=$(node -p 'require("./package.json").packageManager')
tools=$PWD/.tools
if [ "pnpm@$("$tools/node_modules/.bin/pnpm" --version 2>/dev/null)" != "$want" ]; then
  echo "Installing $want into .tools/"
  npm install --prefix "$tools" --no-save --ignore-scripts --no-audit --no-fund --global=false --dry-run=false "$want"
fi

export PATH="$tools/node_modules/.bin:$PATH" TURBO_TELEMETRY_DISABLED=1
pnpm install --frozen-lockfile --prod=false --ignore-scripts --config.confirmModulesPurge=false
pnpm exec turbo run bundle --output-logs=errors-only
touch apps/cli/dist/main.js

for architecture in x86_64 aarch64; do
  [ "$architecture" = "$(uname -m)" ] || [ "${npm_command:-}" = pack ] || continue
  [ -f "apps/cli/dist/podferry-launcher-$architecture" ] ||
    echo "podferry: no launcher was built for $architecture, so it runs no images there; see docs/install.md" >&2
done
