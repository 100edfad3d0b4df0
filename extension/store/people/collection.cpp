#include "store/people/collection.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "store/db/schema.h"
#include "store/images/intake.h"
#include "store/models/defaults.h"
#include "store/people/photos.h"
#include "store/people/seen.h"

namespace face::store {
namespace {

// Another detector or size may find other faces.
std::string search_name(const vision::Detector& detector, const Collecting& collecting) {
  return fmt::format("{} {}", detector.name(), collecting.min_size);
}

// Takes one photo through its steps.
class Collector {
 public:
  Collector(Database& database, const WholePhoto& photo, std::string search)
      : database_(database),
        photo_(photo),
        search_(std::move(search)),
        fingerprint_(fingerprint(photo.file)) {}

  const Collected& result() const { return result_; }

  // `batch` holds the fingerprints of the photos before this one.
  void identify(bool again, std::set<std::string>& batch) {
    const std::optional<std::string> last = search_of(database_, fingerprint_);
    const bool is_first_copy = batch.insert(fingerprint_).second;
    result_.was_searched = is_first_copy && last != forgotten_search && (again || last != search_);
  }

  // On any thread. The chips let the network see the faces without decoding the photo again.
  void detect(const vision::Detector& detector, int min_size, bool with_chips) {
    if (!result_.was_searched) return;
    try {
      found_ = vision::analyse_all(photo_.file, {.colour = with_chips}, detector, min_size);
      result_.too_small = std::erase_if(
          found_, [&](const vision::Analysis& face) { return face.is_smaller_than(min_size); });
    } catch (const Error& error) {
      result_.error = error.what();
    }
  }

  // Appends the faces that are not stored yet.
  void offer(std::vector<Arrival>& arrivals) {
    result_.has_forgotten = search_of(database_, fingerprint_) == forgotten_search;
    if (result_.has_forgotten || !result_.error.empty()) return;
    const std::vector<PlacedFace> stored = stored_faces();
    for (const vision::Analysis& analysis : found_) {
      const auto [x, y, width, height] = analysis.box.value_or(std::array<double, 4>());
      const vision::FaceBox box{x, y, width, height};
      if (std::ranges::any_of(stored, [&](const PlacedFace& face) { return face.is_at(box); }))
        continue;
      arrivals.push_back(
          {.image = {.name = free_name()}, .photo = photo_.file, .analysis = &analysis});
      ++result_.added;
    }
    if (result_.was_searched) note_search(database_, fingerprint_, search_);
  }

  void finish() {
    for (const PlacedFace& face : stored_faces()) {
      if (face.box) result_.ids.push_back(face.id);
    }
    if (!photo_.stamp.empty() && search_of(database_, fingerprint_) == search_)
      note_search(database_, photo_.stamp, search_);
  }

 private:
  // A blanked file keeps the fingerprint of the photo that it was.
  std::vector<PlacedFace> stored_faces() const {
    const auto files = database_.integers(
        "SELECT id FROM main.face_files WHERE fingerprint = ?1 AND (?3 OR photo = ?2)",
        fingerprint_, photo_.file, result_.has_forgotten);
    return files.empty() ? std::vector<PlacedFace>() : faces_in_file(database_, files.front());
  }

  // Cameras reuse file names, so the numbers may go on from another photo's.
  std::string free_name() {
    const std::string stem =
        photo_.name.empty() ? fmt::format("photo/{:.16}", fingerprint_) : photo_.name;
    while (true) {
      std::string name = fmt::format("{}#{}", stem, ++number_);
      if (!database_.exists("SELECT 1 FROM main.face_images WHERE name = ?1", name)) return name;
    }
  }

  Database& database_;
  const WholePhoto& photo_;
  std::string search_;
  std::string fingerprint_;
  std::vector<vision::Analysis> found_;
  int number_ = 0;
  Collected result_;
};

}  // namespace

std::vector<Collected> collect_faces(Session& session, std::span<const WholePhoto> photos,
                                     const Collecting& collecting) {
  prepare_to_write(session.database);
  std::vector<Collector> collectors;
  collectors.reserve(photos.size());
  std::shared_ptr<const vision::Detector> detector;
  bool with_chips = false;
  {
    // Ended before any write, so that the host's busy handler can wait for the lock.
    Snapshot snapshot(session);
    detector = choose_detector(snapshot);
    with_chips = default_network(snapshot) != nullptr;
    std::set<std::string> batch;
    for (const WholePhoto& photo : photos) {
      collectors.emplace_back(session.database, photo, search_name(*detector, collecting))
          .identify(collecting.again, batch);
    }
  }
  session.job().for_each(photos.size(), [&](size_t i) {
    collectors[i].detect(*detector, collecting.min_size, with_chips);
  });
  write(session.database, [&] {
    std::vector<Arrival> arrivals;
    for (Collector& collector : collectors) collector.offer(arrivals);
    for (const Added& added : add_images(session, arrivals)) {
      if (!added.error.empty()) throw Error("{}", added.error);
    }
    std::ranges::for_each(collectors, &Collector::finish);
  });
  return collectors | std::views::transform(&Collector::result) | std::ranges::to<std::vector>();
}

std::vector<bool> is_collected(Session& session, std::span<const std::string> stamps,
                               const Collecting& collecting) {
  Snapshot snapshot(session);
  const std::string search = search_name(*choose_detector(snapshot), collecting);
  std::vector<bool> known;
  for (const std::string& stamp : stamps)
    known.push_back(!collecting.again && search_of(session.database, stamp) == search);
  return known;
}

}  // namespace face::store
