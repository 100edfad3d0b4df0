#include "loader/collection/photo_folder.h"

#include "support/files.h"
#include "vision/decode.h"

namespace face::loader {
namespace {

constexpr size_t photos_per_thread = 16;
constexpr size_t max_batch_bytes = 128'000'000;

struct Waiting {
  const File* file;
  std::string stamp;
  size_t size;
};

// A file that cannot be examined gets a stamp all the same, and its fault when it is read.
Waiting examine(const File& file) {
  std::error_code unknown;
  const auto time = last_write_time(file.path, unknown).time_since_epoch().count();
  const size_t size = file_size(file.path, unknown);
  const std::string path = absolute(file.path).lexically_normal();
  return {&file, fmt::format("{} {} {}", size, time, path), unknown ? 0 : size};
}

void count(const File& file, const store::Collected& collected, CollectionSummary& summary) {
  if (!collected.error.empty()) {
    summary.faults.push_back(fmt::format("{}: {}", file.path.string(), collected.error));
  } else if (collected.has_forgotten) {
    summary.forgotten.push_back(file.relative);
  } else if (!collected.was_searched) {
    ++summary.known;
  } else {
    ++summary.searched;
    summary.without_face += collected.ids.empty() ? 1 : 0;
    summary.faces += collected.added;
    summary.too_small += collected.too_small;
  }
}

void import_batch(store::Session& session, std::span<const Waiting> batch,
                  const store::Collecting& collecting, CollectionSummary& summary) {
  std::vector<Bytes> contents(batch.size());
  std::vector<std::string> faults(batch.size());
  session.job().for_each(batch.size(), [&](size_t i) {
    try {
      std::error_code unknown;  // a pipe would never end
      if (is_other(batch[i].file->path, unknown))
        throw Error("{}: it is not a file", batch[i].file->path.string());
      contents[i] = read_file(batch[i].file->path, vision::max_photo_bytes);
    } catch (const Error& error) {
      faults[i] = error.what();
    }
  });
  std::vector<const File*> files;
  std::vector<store::WholePhoto> photos;
  for (size_t i = 0; i < batch.size(); ++i) {
    if (!faults[i].empty()) {
      summary.faults.push_back(faults[i]);
      continue;
    }
    files.push_back(batch[i].file);
    photos.push_back({batch[i].file->relative, contents[i], batch[i].stamp});
  }
  const std::vector<store::Collected> results = collect_faces(session, photos, collecting);
  for (size_t i = 0; i < results.size(); ++i) count(*files[i], results[i], summary);
}

}  // namespace

PhotoFolder::PhotoFolder(const std::filesystem::path& root) {
  Tree tree = walk(root);
  note_left_out(notes, tree);
  note_other_files(notes, tree);
  std::erase_if(tree.files, std::not_fn(&File::is_photo));
  photos = std::move(tree.files);
  if (photos.empty())
    throw Error("{}: found no photo{}", root.string(), notes.empty() ? "" : "; " + notes.front());
}

CollectionSummary import_photos(store::Session& session, const PhotoFolder& folder,
                                const store::Collecting& collecting) {
  std::vector<Waiting> all;
  std::vector<std::string> stamps;
  stamps.reserve(folder.photos.size());
  for (const File& file : folder.photos) stamps.push_back(all.emplace_back(examine(file)).stamp);
  const std::vector<bool> known = is_collected(session, stamps, collecting);
  std::vector<Waiting> waiting;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!known[i]) waiting.push_back(std::move(all[i]));
  }

  CollectionSummary summary{.known = all.size() - waiting.size()};
  const size_t most = photos_per_thread * session.config.threads;
  for (size_t first = 0, end = 0; first < waiting.size(); first = end) {
    for (size_t bytes = 0; end < waiting.size() && end - first < most && bytes < max_batch_bytes;)
      bytes += waiting[end++].size;
    import_batch(session, std::span(waiting).subspan(first, end - first), collecting, summary);
    if (session.progress) session.progress("finding faces", end, waiting.size());
  }
  return summary;
}

}  // namespace face::loader
