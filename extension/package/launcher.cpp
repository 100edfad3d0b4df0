// The wheel's `sqlite-face` on the PATH. It becomes the real program, which lies with its libraries
// in the Python package. A launcher in Python would take longer than most commands do.
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <dirent.h>
#include <unistd.h>

namespace {

// Returns if this release is not installed in the folder: several Pythons may share one bin, each
// with a release of its own.
void run_from(const char* parent, const char* child, const char* packages, char** arguments) {
  char path[2 * PATH_MAX];
  const auto place = [&](const char* file) {
    std::snprintf(path, sizeof path, "%s/%s/%s/%s", parent, child, packages, file);
    return path;
  };
  if (access(place("sqlite_face-" FACE_VERSION ".dist-info"), F_OK) != 0) return;
  execv(place("sqlite_face/sqlite-face"), arguments);
  std::fprintf(stderr, "sqlite-face: cannot run %s: %s\n", path, std::strerror(errno));
  std::exit(2);
}

// Tries lib/python3.11/site-packages and its like.
void run_from_any_python(const char* prefix, const char* lib, char** arguments) {
  char path[PATH_MAX + 8];
  std::snprintf(path, sizeof path, "%s/%s", prefix, lib);
  DIR* const pythons = opendir(path);
  if (pythons == nullptr) return;
  while (const dirent* python = readdir(pythons)) {
    if (std::strncmp(python->d_name, "py", 2) != 0) continue;
    run_from(path, python->d_name, "site-packages", arguments);
    run_from(path, python->d_name, "dist-packages", arguments);
  }
  closedir(pythons);
}

}  // namespace

int main(int /*count*/, char** arguments) {
  char prefix[PATH_MAX];
  if (realpath("/proc/self/exe", prefix) == nullptr) {
    std::perror("sqlite-face: cannot read /proc/self/exe");
    return 2;
  }
  *std::strrchr(prefix, '/') = '\0';
  if (char* bin = std::strrchr(prefix, '/')) *bin = '\0';

  run_from(prefix, ".", ".", arguments);  // pip install --target
  run_from_any_python(prefix, "lib", arguments);
  run_from_any_python(prefix, "lib64", arguments);
  std::fprintf(stderr,
               "sqlite-face: the Python package sqlite_face " FACE_VERSION
               " is not under %s; install it again\n",
               prefix);
  return 2;
}
