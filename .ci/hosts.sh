# shellcheck shell=bash disable=SC2154  # .ci/run sets the variables
# The stage `hosts`: other releases of SQLite than the system's, from conda-forge.

current_sqlite=3.53.4
refused_sqlite=3.39.4

# with_sqlite VERSION COMMAND...: runs the command with that release's library and shell.
with_sqlite() {
  local version=$1 folder=$PWD/build/sqlite-$1
  if [[ ! -d $folder/only ]]; then
    say "installing SQLite $version into $folder"
    micromamba create --quiet --yes --prefix "$folder" --override-channels --channel conda-forge \
      "sqlite=$version" >&2 || fail "micromamba could not install sqlite=$version"
    # The environment's other libraries must not displace the system's.
    mkdir "$folder/only"
    ln -s "$folder/bin/sqlite3" "$folder/lib/libsqlite3.so.0" "$folder/only"
  fi
  (
    export PATH=$folder/only:$PATH LD_LIBRARY_PATH=$folder/only
    "$python" -c "import sqlite3; assert sqlite3.sqlite_version == '$version'"
    "${@:2}"
  )
}

expect_refusal() {
  local output
  output=$("$@" 2>&1) && fail "SQLite $refused_sqlite was not refused: $*"
  [[ $output == *"needs SQLite 3.40.0 or later; this program has $refused_sqlite"* ]] ||
    fail "unclear refusal from $*: $output"
}

stage_hosts() {
  if ! command -v micromamba >/dev/null; then
    left_out+=("SQLite $current_sqlite and $refused_sqlite, for want of micromamba")
    return
  fi
  configure_with_tests
  compile build face sqlite-face
  with_sqlite "$refused_sqlite" expect_refusal sqlite3 :memory: ".load build/face"
  with_sqlite "$refused_sqlite" expect_refusal build/sqlite-face demo "$scratch/refused.db"
  with_sqlite "$current_sqlite" quick_tests tests/sql tests/test_docs.py
}
