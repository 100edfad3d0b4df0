// A library that is opened when it is first needed, so that programs which never need it neither
// wait for it to load nor fail without it.
#pragma once

namespace face {

// Keep one in a static variable. It is never closed.
class SharedLibrary {
 public:
  // `purpose` and `package` are for the error where it is absent: "reading .mat files",
  // "libmatio11".
  SharedLibrary(const char* soname, const char* purpose, const char* package);

  // Throws Error if the library, or that function, is absent.
  void* function(const char* name) const;

 private:
  void* handle_;
  const char* soname_;
  const char* purpose_;
  const char* package_;
};

// The function that the library's header declares as `name`.
#define FACE_LOADED(library, name) reinterpret_cast<decltype(&(name))>((library).function(#name))

}  // namespace face
