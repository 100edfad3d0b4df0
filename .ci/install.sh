# shellcheck shell=bash disable=SC2154  # .ci/run sets the variables
# The stage `install`: installs the last commit in every way, deletes its source and build trees,
# and then uses each installation.

new_venv() { /usr/bin/python3 -m venv "$scratch/$1"; }

# A build folder of the usual name, like -Werror, makes the compiler's commands match ccache's.
pip_options=(--quiet --config-settings=build-dir=build --config-settings=cmake.define.FACE_WERROR=ON)

install_in_every_way() (
  git clone --quiet . "$scratch/source"
  cd "$scratch/source" || exit

  configure build -DFACE_WERROR=ON
  compile build
  cmake --install build --prefix "$scratch/prefix" >/dev/null
  cpack --config build/CPackConfig.cmake -B "$scratch"
  apt-get install --simulate --quiet "$scratch"/*.deb >/dev/null
  dpkg-deb --extract "$scratch"/*.deb "$scratch/deb"
  rm -rf build

  new_venv wheel
  "$scratch/wheel/bin/pip" wheel "${pip_options[@]}" --wheel-dir "$scratch" .
  "$scratch/wheel/bin/pip" install --quiet --no-index "$scratch"/*.whl

  new_venv git
  "$scratch/git/bin/pip" install "${pip_options[@]}" "git+file://$scratch/source"
  rm -rf "$scratch/source"
)

# use_installation PREFIX FACE_SO
use_installation() (
  cd "$1" || exit
  say "using $1"
  bin/sqlite-face demo --people 16 >/dev/null
  local query='SELECT typeof(verify_patch_whole(1, 3))'
  [[ $(sqlite3 demo.db ".load $2" "$query") == real ]] || fail "$2 gives no score"
  # A file that is no network is refused by OpenVINO itself, once that has been found.
  query="SELECT face_config('unknown_networks', 1), face_network(randomblob(9))"
  [[ $(sqlite3 demo.db ".load $2" "$query" 2>&1) == *"OpenVINO cannot run"* ]] || fail "$2 lacks OpenVINO"
  [[ $(bin/sqlite-face sql demo.db "$query" 2>&1) == *"OpenVINO cannot run"* ]] || fail "$1 lacks OpenVINO"
)

stage_install() {
  require_packages dpkg-dev file git python3-venv sqlite3
  TMPDIR=$scratch CCACHE_BASEDIR=$scratch install_in_every_way
  local prefix extension
  for prefix in "$scratch"/{prefix,deb/usr}; do
    use_installation "$prefix" "$prefix/lib/sqlite-face/face"
  done
  for prefix in "$scratch"/{wheel,git}; do
    extension=$("$prefix/bin/python" -c "import sqlite3, sqlite_face
sqlite_face.load(sqlite3.connect(':memory:'))
print(sqlite_face.loadable_path())")
    use_installation "$prefix" "$extension"
  done
}
