#include "support/files.h"

#include <cstring>
#include <fstream>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/error.h"

namespace face {
namespace {

class File {
 public:
  // Messages call it `name`.
  File(const std::filesystem::path& path, int flags, std::filesystem::path name)
      : path_(std::move(name)), descriptor_(checked(open(path.c_str(), flags | O_CLOEXEC))) {}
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
  const File file(path, O_RDONLY, path);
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

std::string start_of_file(const std::filesystem::path& path, size_t size) {
  std::error_code absent;
  if (!is_regular_file(path, absent)) return {};
  std::string start(size, '\0');
  start.resize(std::ifstream(path).read(start.data(), std::ssize(start)).gcount());
  return start;
}

PendingFile::PendingFile(std::filesystem::path path) : path_(std::move(path)) {
  const std::filesystem::file_status before = status(path_);
  if (exists(before) && (!is_regular_file(before) || path_.string().starts_with("/dev/"))) return;
  if (exists(before)) path_ = canonical(path_);  // a link stays a link
  std::string draft = path_.parent_path() / ".sqlite-face-XXXXXX";
  const int descriptor =
      exists(before) && access(path_.c_str(), W_OK) != 0 ? -1 : mkstemp(draft.data());
  if (descriptor < 0) throw Error("{}: {}", path_.string(), std::strerror(errno));
  if (exists(before)) fchmod(descriptor, static_cast<mode_t>(before.permissions()));
  close(descriptor);
  draft_ = draft;
}

PendingFile::~PendingFile() {
  if (!draft_.empty()) unlink(draft_.c_str());
}

void PendingFile::commit() {
  if (!draft_.empty()) std::filesystem::rename(draft_, path_);
  draft_.clear();
}

void write_file(const std::filesystem::path& path, ByteView content) {
  PendingFile pending(path);
  const File file(pending.path(), O_WRONLY, path);
  while (!content.empty()) {
    content =
        content.subspan(file.checked(write(file.descriptor(), content.data(), content.size())));
  }
  pending.commit();
}

}  // namespace face
