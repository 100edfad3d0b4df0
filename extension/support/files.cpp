#include "support/files.h"

#include <cstring>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"

namespace face {
namespace {

class File {
 public:
  File(const std::filesystem::path& path, int flags)
      : path_(path), descriptor_(checked(open(path.c_str(), flags | O_CLOEXEC, 0600))) {}
  File(const File&) = delete;
  ~File() { close(descriptor_); }

  int descriptor() const { return descriptor_; }

  template <typename T>
  T checked(T result) const {
    if (result < 0) throw Error("{}: {}", path_.string(), std::strerror(errno));
    return result;
  }

 private:
  std::filesystem::path path_;
  int descriptor_;
};

}  // namespace

Bytes read_file(const std::filesystem::path& path, size_t limit) {
  const File file(path, O_RDONLY);
  struct stat status = {};
  file.checked(fstat(file.descriptor(), &status));
  Bytes content;
  size_t filled = 0;
  // A pipe reports no size, so the buffer grows until a read gives nothing.
  for (ssize_t got = 1; got > 0; filled += got) {
    const size_t known = std::max<size_t>(filled, status.st_size);
    if (known > limit) throw Error("{}: larger than the limit of {} bytes", path.string(), limit);
    if (filled == content.size()) content.resize(std::max(known + 1, 2 * filled));
    got = file.checked(read(file.descriptor(), &content[filled], content.size() - filled));
  }
  content.resize(filled);
  return content;
}

void write_file(const std::filesystem::path& path, ByteView content) {
  const File file(path, O_WRONLY | O_CREAT | O_TRUNC);
  while (!content.empty()) {
    content =
        content.subspan(file.checked(write(file.descriptor(), content.data(), content.size())));
  }
}

}  // namespace face
