# shellcheck shell=bash disable=SC2154  # .ci/run sets the variables
# The stages `fuzz` and `sanitize`, which share one build under ASan and UBSan; and `threads`.

sanitized=build/sanitized
fuzz_folder=$sanitized/fuzz
mapfile -t fuzzers < <(basename -s _fuzzer.cpp tests/fuzz/*_fuzzer.cpp)

clang_packages=("clang-$llvm" "libclang-rt-$llvm-dev" "llvm-$llvm")

configure_for_clang() { CXX=clang++-$llvm CXXFLAGS=$(same_library_as_gcc) configure "$@"; }

# Debian's TBB opens a library in a way that the sanitizers refuse. OpenVINO's own can be told not to.
tolerant_tbb() { TBB_ENABLE_SANITIZERS=1 LD_LIBRARY_PATH=$PWD/build/openvino/sanitizers "$@"; }

build_sanitized() {
  configure_with_tests "${clang_packages[@]}"
  compile build face sqlite-face
  configure_for_clang "$sanitized" -DFACE_SANITIZE=address -DFACE_TESTS=ON -DFACE_WERROR=ON
  compile "$sanitized" "$@"
}

# fuzz NAME: a fixed number of inputs from a fixed seed, or else FUZZ_SECONDS of exploring.
fuzz() (
  local budget=(-seed=1 -runs=2000) log=$1.log
  [[ ${FUZZ_SECONDS:-} ]] && budget=(-max_total_time="$FUZZ_SECONDS")
  cd "$fuzz_folder" || exit
  if ! "../tests/fuzz/$1_fuzzer" "${budget[@]}" -max_len=4000000 -timeout=60 \
    -artifact_prefix="$1-" "$1" 2>"$log"; then
    tail -n 60 "$log" >&2
    fail "the $1 fuzzer found a fault; its input is in $fuzz_folder"
  fi
  say "$1: $(grep DONE "$log")"
)

stage_fuzz() {
  build_sanitized "${fuzzers[@]/%/_fuzzer}"
  rm -rf "$fuzz_folder"
  "$python" -m tests.fuzz.seeds "$fuzz_folder"
  local name
  for name in ${FUZZERS:-${fuzzers[*]}}; do tolerant_tbb fuzz "$name"; done
}

stage_sanitize() {
  build_sanitized face sqlite-face
  local runtime
  runtime=$(ldd "$sanitized/libface_core.so" | grep -o '/.*libclang_rt\.asan[^ ]*')
  # Python leaks on purpose at exit; the fuzzers look for our leaks. A report must not be captured,
  # since the process ends before pytest can show it. The quick build makes the shared databases.
  FACE_BUILD=$sanitized FACE_FIXTURE_BUILD=build LD_PRELOAD=$runtime ASAN_OPTIONS=detect_leaks=0 \
    tolerant_tbb quick_tests --capture=sys -m "not slow and not memory" tests/sql tests/cli/test_import_*.py \
    tests/cli/test_scores.py
}

stage_threads() {
  configure_with_tests "${clang_packages[@]}"
  configure_for_clang build/threads -DFACE_SANITIZE=thread -DFACE_WERROR=ON
  compile build/threads sqlite-face
  FACE_BUILD=build/threads TSAN_OPTIONS="halt_on_error=1 ignore_noninstrumented_modules=1" \
    tolerant_tbb quick_tests tests/cli/test_threads.py
}
