# shellcheck shell=bash
# What .ci/run and .ci/weekly share. They install into .venv and .cache, and browsers through apt.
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

ci_packages() {
  export PATH="$PWD/.venv/bin:$PATH"
  pip install -q uv
  uv pip install -q --python .venv --compile-bytecode -e ".[test,ci]"
}

if ! has node; then
  from_conda node-old "nodejs=20"
  export PATH="$PATH:$PWD/.cache/node-old/bin"
fi
