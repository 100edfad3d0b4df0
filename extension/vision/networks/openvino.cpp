#include "vision/networks/openvino.h"

#include <filesystem>

#include <dlfcn.h>

#include "support/error.h"

namespace face::vision {
namespace {

// Of the library or program that holds this code. The stub opens the library by its full path.
std::filesystem::path own_folder() {
  Dl_info self;
  const bool is_library = dladdr(reinterpret_cast<void*>(&own_folder), &self) != 0 &&
                          std::string_view(self.dli_fname).ends_with(".so");
  return std::filesystem::canonical(is_library ? self.dli_fname : "/proc/self/exe").parent_path();
}

void* open_openvino() {
  // Beside this code, or else as `cmake --install` puts it for the program in bin.
  for (const char* folder : {".", "../lib/sqlite-face"}) {
    const std::filesystem::path path = own_folder() / folder / "openvino/libopenvino_c.so";
    if (!std::filesystem::exists(path)) continue;
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (library == nullptr) throw Error("OpenVINO cannot be loaded: {}", dlerror());
    return library;
  }
  throw Error("networks need the folder openvino, which is built with face.so, to be in {}",
              own_folder().string());
}

// OpenVINO's messages start with the lines of its source that they passed through.
std::string_view last_line(std::string_view message) {
  message = message.substr(0, message.find_last_not_of(" \n") + 1);
  return message.substr(message.rfind('\n') + 1);
}

}  // namespace

void* openvino_function(const char* name) {
  static void* const library = open_openvino();
  void* const function = dlsym(library, name);
  if (function == nullptr) throw Error("this OpenVINO lacks {}", name);
  return function;
}

void check_openvino(ov_status_e status) {
  if (status == OK) return;
  const Owned<const char> message(FACE_OV(get_last_err_msg)(), FACE_OV(free));
  throw Error("OpenVINO cannot run this file as an ONNX or OpenVINO network: {}",
              last_line(message ? message.get() : FACE_OV(get_error_info)(status)));
}

const ov_core_t* openvino_core() {
  static const ov_core_t* const core = [] {
    auto made = make_owned(FACE_OV(core_free), FACE_OV(core_create));
    // With no stream of its own it starts no thread, and so survives a fork().
    const ov_property_t properties[] = {{"NUM_STREAMS", "0"},
                                        {"INFERENCE_NUM_THREADS", "1"},
                                        {"ENABLE_CPU_PINNING", "NO"},
                                        {"INFERENCE_PRECISION_HINT", "f32"}};
    check_openvino(
        FACE_OV(core_set_properties)(made.get(), "CPU", std::size(properties), properties));
    return made.release();  // never freed: networks may outlive any static destructor
  }();
  return core;
}

}  // namespace face::vision
