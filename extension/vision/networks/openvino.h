// OpenVINO's C interface, loaded when it is first called: linking it would add to the start of
// every command. Only this folder's sources include it.
#pragma once

#include <memory>

#include <openvino/c/openvino.h>

namespace face::vision {

// Throws Error if the library is not installed.
void* openvino_function(const char* name);

// Throws Error, with OpenVINO's own words, for any status but success.
void check_openvino(ov_status_e status);

// The one core of the process, set to run on the calling thread alone and in single precision.
const ov_core_t* openvino_core();

template <typename Object>
using Owned = std::unique_ptr<Object, void (*)(Object*)>;

// Owns what `create` puts in the pointer that it is given.
template <typename Object, typename Create>
Owned<Object> make_owned(void (*destroy)(Object*), Create create) {
  Object* object = nullptr;
  check_openvino(create(&object));
  return {object, destroy};
}

}  // namespace face::vision

#define FACE_OV(name) \
  (reinterpret_cast<decltype(ov_##name)*>(face::vision::openvino_function("ov_" #name)))
