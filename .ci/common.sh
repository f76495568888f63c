# shellcheck shell=bash
# What .ci/run and .ci/full share. They install into .venv and .cache, and browsers through apt.
set -euo pipefail
cd "$(dirname "$0")/.."
mkdir -p .cache
export ONEHEAD_NO_SKIPS=1
# The tests start Python thousands of times, and each would compile pytest's plugins again.
unset PYTHONDONTWRITEBYTECODE

step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

from_conda() {
  local folder="$PWD/.cache/$1"
  shift
  [ ! -d "$folder/bin" ] || return 0
  command -v micromamba >/dev/null || { echo "micromamba is needed to install $*" >&2; exit 2; }
  micromamba create -q -y -p "$folder" -c conda-forge "$@"
}

from_npm() {
  [ -d ".cache/$1/node_modules" ] || npm install --silent --prefix ".cache/$1" "$1"
}

from_debian() {
  local apt=(apt-get -qq -o DPkg::Lock::Timeout=300)
  [ "$(id -u)" -eq 0 ] || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y "$@" >/dev/null
}

has() { command -v "$1" >/dev/null; }

for_javascript() {
  from_npm jiti
  from_npm tsx
  # The Nodes on each side of 22.15, from which on it can load TypeScript by itself.
  from_conda node-new "nodejs=24"
  [ "$(node -p 'parseInt(process.versions.node)')" -le 20 ] || from_conda node-old "nodejs=20"
}

install() {
  { for_javascript; from_conda tools go-nocgo actionlint shellcheck; } &
  local programs=$!
  python3 -m venv .venv
  export PATH="$PWD/.venv/bin:$PATH:$PWD/.cache/tools/bin"
  pip install -q uv
  uv pip install -q --python .venv --compile-bytecode -e ".[test,ci]"
  wait "$programs"
}

readme_test_command() { grep -m1 '^python3 -m venv .*pytest' README.md; }

run_tests() { pytest -q -n auto --dist worksteal "$@"; }

if ! has node; then
  from_conda node-old "nodejs=20"
  export PATH="$PATH:$PWD/.cache/node-old/bin"
fi
