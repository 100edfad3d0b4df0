#include "support/shared_library.h"

#include <dlfcn.h>

#include "support/error.h"

namespace face {

SharedLibrary::SharedLibrary(const char* soname, const char* purpose, const char* package)
    : handle_(dlopen(soname, RTLD_NOW | RTLD_LOCAL)),
      soname_(soname),
      purpose_(purpose),
      package_(package) {}

void* SharedLibrary::function(const char* name) const {
  void* const found = handle_ != nullptr ? dlsym(handle_, name) : nullptr;
  if (found == nullptr) {
    throw Error("{} needs {}, which is {}; install the package {}", purpose_, soname_,
                handle_ != nullptr ? "too old" : "not installed", package_);
  }
  return found;
}

}  // namespace face
