# shellcheck shell=bash disable=SC2154  # .ci/run sets the variables
# The stage `install`: installs the last commit in every way, deletes its source and build trees,
# and then uses each installation.

source extension/package/bundle.sh

install_in_every_way() (
  git clone --quiet . "$scratch/source"
  cd "$scratch/source" || exit
  # With -Werror, and a build folder of the usual depth, the compiler's commands match ccache's.
  export SKBUILD_CMAKE_DEFINE=FACE_WERROR=ON
  configure build -DFACE_WERROR=ON
  compile build face sqlite-face
  configure build-deb -DFACE_WERROR=ON

  ./run package >/dev/null
  mv dist "$scratch"
  cmake --install build --prefix "$scratch/prefix" >/dev/null
  apt-get install --simulate --quiet "$scratch"/dist/*.deb >/dev/null
  dpkg-deb --extract "$scratch"/dist/*.deb "$scratch/deb"

  /usr/bin/python3 -m venv "$scratch/git"
  "$scratch/git/bin/pip" install --quiet --config-settings=build-dir=build "git+file://$scratch/source"
  rm -rf "$scratch/source"
)

# make_bare_root FOLDER: the files of Python, of what it depends on and of the C++ runtime.
make_bare_root() {
  local package name
  mkdir -p "$1"/usr/{bin,lib,lib64} "$1/etc/ssl/certs" "$scratch/packages/partial"
  for name in bin lib lib64; do ln -s "usr/$name" "$1/$name"; done
  update_own_apt
  own_apt -o Dir::State::status=/dev/null -o Dir::Cache::archives="$scratch/packages" \
    install --download-only --no-install-recommends python3-venv libstdc++6
  for package in "$scratch"/packages/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink --directory "$1"
  done
}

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
  require_packages "${bundle_packages[@]}" bubblewrap git openssl sqlite3
  configure_with_tests
  compile build face sqlite-face
  TMPDIR=$scratch CCACHE_BASEDIR=$scratch install_in_every_way
  local extension system_libraries
  use_installation "$scratch/prefix" "$scratch/prefix/lib/sqlite-face/face"
  # The .deb must make do with the system's C++ library, whichever the compiler has brought.
  system_libraries=$(dirname "$(dpkg-query --listfiles libstdc++6 | grep '/libstdc++.so.6$')")
  LD_LIBRARY_PATH=$system_libraries \
    use_installation "$scratch/deb/usr" "$scratch/deb/usr/lib/sqlite-face/face"
  extension=$("$scratch/git/bin/python" -c "import sqlite3, sqlite_face
sqlite_face.load(sqlite3.connect(':memory:'))
print(sqlite_face.loadable_path())")
  use_installation "$scratch/git" "$extension"

  make_bare_root "$scratch/root"
  FACE_WHEEL=$(echo "$scratch"/dist/*.whl) FACE_BARE_ROOT=$scratch/root \
    "$python" -m pytest --quiet tests/install/wheel.py
}
