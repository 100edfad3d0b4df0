// face.so, the file that hosts load. It only opens the real library, privately.
//
// SQLite makes an extension's libraries global. Were OpenCV among them, another version loaded
// later, as by Python's `import cv2`, would bind to ours and crash the host.
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <dlfcn.h>
#include <sqlite3ext.h>

namespace {

// Found while face.so is being loaded, since the host may name it by a relative path and change
// folder afterwards. "$ORIGIN" would not do: it is wrong in a host that wraps dlopen().
struct OwnFolder {
  char path[PATH_MAX] = ".";

  OwnFolder() {
    Dl_info self;
    if (dladdr(this, &self) != 0 && realpath(self.dli_fname, path) != nullptr) {
      *std::strrchr(path, '/') = '\0';
    }
  }
} const own_folder;

}  // namespace

extern "C" [[gnu::visibility("default")]] int sqlite3_face_init(sqlite3* handle, char** message,
                                                                const sqlite3_api_routines* api) {
  char path[PATH_MAX + 32];
  std::snprintf(path, sizeof path, "%s/libface_core.so", own_folder.path);
  // Never unloaded: OpenCV's threads and thread-local data may outlive the connection.
  void* core = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* entry = core != nullptr ? dlsym(core, "sqlite3_face_core_init") : nullptr;
  if (entry == nullptr) {
    *message = api->mprintf("sqlite-face needs libface_core.so beside face.so: %s", dlerror());
    return SQLITE_ERROR;
  }
  return reinterpret_cast<sqlite3_loadext_entry>(entry)(handle, message, api);
}
