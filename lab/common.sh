# What the lab's scripts share.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
checkout=$(dirname "$here")
export LAB="${LAB:-$HOME/.cache/flink-lab}"

say() { echo "lab: $*" >&2; }
die() { say "$@"; exit 1; }
has() { command -v "$1" >/dev/null; }
usage() { sed -n 's/^# Usage: /usage: /p' "$0" >&2; exit 2; }
digest() { cat "$@" | sha256sum | cut -c1-64; }

need_root() {
  [[ $(uname -s) == Linux && $(id -u) == 0 ]] ||
    die "the local cluster needs root on Linux. To use a cluster of your own: npm start -- --context NAME"
}

# Holds a lock until the calling shell ends, so that a second run waits for a build instead of repeating it.
lock() {
  has flock || return 0
  mkdir -p "$LAB/locks"
  exec 9>"$LAB/locks/$1"
  flock -n 9 || { say "waiting for another run that is preparing $1"; flock 9; }
}

# A stamp names the inputs of a finished build. It is written last, so an interrupted build has none.
is_current() { [[ $(cat "$1" 2>/dev/null) == "$2" ]]; }
stamp() { echo "$2" >"$1.tmp" && mv "$1.tmp" "$1"; }

# conda_prefix DIRECTORY MICROMAMBA_ARGUMENT...: stamped rather than renamed, since a prefix records its own path.
conda_prefix() {
  local prefix=$1; shift
  is_current "$prefix/.stamp" "$*" && return
  has micromamba || die "install micromamba, which the lab needs to get these from conda-forge: $*"
  say "installing from conda-forge: $*"
  rm -rf "$prefix"
  micromamba create -y -q -p "$prefix" -c conda-forge "$@" >/dev/null
  stamp "$prefix/.stamp" "$*"
}

# unpack URL DIRECTORY [TAR_ARGUMENT]...
unpack() {
  mkdir -p "$2"
  curl -fsSL --connect-timeout 10 "$1" | tar -xz -C "$2" "${@:3}"
}

npm_dependencies() {
  [[ -f $checkout/node_modules/.package-lock.json ]] && return
  say "installing npm dependencies"
  (cd "$checkout" && npm ci --ignore-scripts --no-audit --no-fund)
}
