// face.so, the file that hosts load. It only opens the real library, privately.
//
// SQLite makes an extension's libraries global. Were OpenCV among them, another version loaded
// later, as by Python's `import cv2`, would bind to ours and crash the host.
#include <dlfcn.h>
#include <sqlite3ext.h>

extern "C" [[gnu::visibility("default")]] int sqlite3_face_init(sqlite3* handle, char** message,
                                                                const sqlite3_api_routines* api) {
  // Never unloaded: OpenCV's threads and thread-local data may outlive the connection.
  void* core = dlopen("$ORIGIN/libface_core.so", RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
  void* entry = core != nullptr ? dlsym(core, "sqlite3_face_core_init") : nullptr;
  if (entry == nullptr) {
    *message = api->mprintf("sqlite-face needs libface_core.so beside face.so: %s", dlerror());
    return SQLITE_ERROR;
  }
  return reinterpret_cast<sqlite3_loadext_entry>(entry)(handle, message, api);
}
