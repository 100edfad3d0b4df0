# shellcheck shell=bash disable=SC2154  # ./run sets the variables
# Makes the wheel that holds its own libraries.

bundle=$PWD/build/bundle

# apt-get with lists of its own, of source packages too. It needs no root and changes no setting.
own_apt() {
  apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$bundle/apt/sources" \
    -o Dir::State::Lists="$bundle/apt/lists" -o Dir::Cache="$bundle/apt" -o Debug::NoLocking=true \
    -o APT::Sandbox::User="$(id -un)" "$@"
}

update_own_apt() {
  local file
  rm -rf "$bundle/apt/sources"
  mkdir -p "$bundle"/apt/{sources,lists/partial,archives/partial}
  for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.{list,sources}; do
    [[ -f $file ]] || continue
    sed -E '/^deb-src /d; s/^Types:.*/Types: deb deb-src/; s/^deb (.*)/&\ndeb-src \1/' "$file" \
      >"$bundle/apt/sources/${file##*/}"
  done
  own_apt update || say "apt's lists may be out of date"
}

# rebuild SOURCE_PACKAGE TARGET SONAME VERSION_SCRIPT [CMAKE_OPTION...]
# Builds a library from the system's newest source package, with its security patches. These
# predate CMake 4 and C23.
rebuild() (
  local package=$1 target=$2 soname=$3 description folder
  mkdir -p "$bundle/sources" "$bundle/lib"
  cd "$bundle/sources" || exit
  own_apt source --download-only "$package"
  description=$(printf '%s\n' "$package"_*.dsc | sort --version-sort | tail -n 1)
  folder=$PWD/${description%.dsc}
  [[ -d $folder ]] || dpkg-source --extract "$description" "$folder" >/dev/null 2>&1 ||
    fail "cannot unpack $PWD/$description"
  say "building $soname from ${description%.dsc}"
  cd "$folder" || exit
  echo "$4" >exports.map
  {
    configure built -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON -DCMAKE_SKIP_RPATH=ON \
      -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_C_STANDARD=17 \
      -DCMAKE_C_FLAGS_RELEASE="-O2 -DNDEBUG -fstack-protector-strong -D_FORTIFY_SOURCE=2" \
      -DCMAKE_SHARED_LINKER_FLAGS="-s -Wl,--as-needed,--gc-sections,-z,relro ${4:+-Wl,--version-script=../exports.map}" \
      "${@:5}" && compile built "$target"
  } 2>built.log || fail "$soname did not build: $(tail -n 30 built.log)"
  cp --dereference "$(find built -name "${soname%.*}" -print -quit)" "$bundle/lib/$soname"
  ln -sfn "$folder" "$bundle/lib/${soname%%.*}.source"
)

# Debian's builds of these three bring libraries that we do not use and should not bundle.
rebuild_libraries() {
  update_own_apt
  # Without JBIG, which is under the GPL.
  rebuild tiff tiff libtiff.so.6 '' -Djbig=OFF -Dcxx=OFF -Dtiff-{tools,tests,contrib,docs}=OFF
  # Without libxml2 and ICU, which are 35 MB, and without its writers, which need glibc 2.36.
  rebuild libarchive archive libarchive.so.13 \
    '{ global: archive_read_*; archive_e*; archive_f*; local: *; };' \
    -DENABLE_{ACL,CAT,CPIO,EXPAT,LIBB2,LIBXML2,LZ4,NETTLE,OPENSSL,PCREPOSIX,TAR,TEST,WERROR,XATTR}=OFF
  # HTTP and HTTPS alone, which need OpenSSL and zlib instead of thirty libraries. HDF5 asks for
  # Debian's version of the symbols.
  rebuild curl libcurl libcurl.so.4 'CURL_OPENSSL_4 { global: curl_*; local: *; };' \
    -DHTTP_ONLY=ON -DCURL_USE_OPENSSL=ON -DCURL_CA_BUNDLE=none -DCURL_CA_PATH=/etc/ssl/certs \
    -D{BUILD_CURL_EXE,BUILD_TESTING,CURL_{BROTLI,ZSTD},CURL_USE_LIB{PSL,SSH2},USE_{LIBIDN2,NGHTTP2}}=OFF
}

# make_wheel FOLDER
make_wheel() {
  local tools=$bundle/venv/bin work=$bundle/wheel
  require_python "$bundle/venv" extension/package/requirements.txt
  rebuild_libraries
  rm -rf "$work"
  say "building the wheel"
  # A folder beside build/ gives the compiler the same relative paths, and so ccache's objects.
  "$tools/python" -m pip wheel --quiet --wheel-dir "$work/plain" . \
    --config-settings=build-dir=build-wheel --config-settings=cmake.define.FACE_PORTABLE=ON \
    --config-settings=cmake.define.FACE_BUNDLE="$bundle/lib"
  PATH=$tools:$PATH AUDITWHEEL_LD_LIBRARY_PATH=$bundle/lib auditwheel repair \
    --zip-compression-level 0 --wheel-dir "$work/repaired" "$work"/plain/*.whl 2>"$work/log" ||
    fail "auditwheel failed: $(cat "$work/log")"
  "$tools/python" -m wheel unpack --dest "$work/unpacked" "$work"/repaired/*.whl >/dev/null
  "$tools/python" extension/package/notices.py "$work"/unpacked/* "$bundle/lib"
  "$tools/python" -m wheel pack --dest-dir "$1" "$work"/unpacked/* >/dev/null
}
