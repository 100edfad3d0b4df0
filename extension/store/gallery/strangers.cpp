#include "store/gallery/strangers.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>

#include "store/gallery/block_builder.h"
#include "store/gallery/gallery.h"
#include "store/gallery/search.h"

namespace face::store {
namespace {

constexpr BlobFormat strangers_format{"FSTR", 1, "gallery's calibration"};
constexpr size_t hits_per_search = 8;
constexpr size_t scores_in_tail = 100;

// Fewer in a large gallery, where each search costs more.
size_t most_searches(size_t blocks) { return blocks > 256 ? 400 : 1000; }

// One image each of some enrolled people, scattered over the gallery by a multiplicative hash.
std::vector<int64_t> sample_of(Database& database, const std::string& gallery, size_t most) {
  std::set<std::string> subjects;
  std::vector<int64_t> ids;
  for (Statement rows = database.query(
           "SELECT id, subject FROM ("
           "   SELECT image_id, (image_id & 0xFFFFFFF) * 2654435761 & 0xFFFFFFFF AS place"
           "   FROM main.face_enrolments WHERE gallery = ?1 ORDER BY place LIMIT ?2)"
           " JOIN main.face_images ON id = image_id WHERE subject NOT NULL ORDER BY place, id",
           gallery, static_cast<int64_t>(20 * most));
       ids.size() < most && rows.step();) {
    if (subjects.insert(rows.string(1)).second) ids.push_back(rows.integer(0));
  }
  return ids;
}

Strangers measure_strangers(Snapshot& snapshot, const Model& model, const std::string& gallery,
                            std::vector<int64_t> stamps, bool may_save) {
  Encodings probes =
      Comparer(snapshot, model)
          .describe(sample_of(snapshot.database, gallery, most_searches(stamps.size())));
  std::erase_if(probes, [](const auto& probe) { return !probe->view; });
  Strangers strangers{std::move(stamps)};
  if (probes.size() < fewest_strangers) return strangers;
  const auto hits =
      search(snapshot, model, {.gallery = gallery, .k = hits_per_search + 1, .may_save = may_save},
             probes);
  for (size_t i = 0; i < probes.size(); ++i) {
    const size_t before = strangers.scores.size();
    for (const Hit& hit : hits[i]) {
      if (!hit.subject.empty() && hit.subject != probes[i]->subject)
        strangers.scores.push_back(hit.score);
    }
    strangers.searches += strangers.scores.size() > before ? 1 : 0;
  }
  std::ranges::sort(strangers.scores, std::greater());
  return strangers;
}

// A twentieth of a large gallery may change before it is measured again.
bool still_holds(const Strangers& strangers, const std::vector<int64_t>& stamps) {
  std::vector<int64_t> same;
  std::ranges::set_intersection(strangers.stamps, stamps, std::back_inserter(same));
  return 20 * same.size() >= 19 * std::max(stamps.size(), strangers.stamps.size());
}

Strangers parse_strangers(ByteView data) {
  ByteReader reader(data, strangers_format);
  return {reader.array<int64_t>(), reader.value<uint64_t>(), reader.array<double>()};
}

Bytes serialise(const Strangers& strangers) {
  ByteWriter writer(strangers_format);
  writer.array(strangers.stamps);
  writer.value(strangers.searches);
  writer.array(strangers.scores);
  return std::move(writer).seal();
}

}  // namespace

// Past the scores that can be counted, an exponential tail. Its top fifth is censored, so that a
// person who is enrolled under two names hardly moves it.
std::optional<double> Strangers::threshold(double people_per_search) const {
  if (searches < fewest_strangers || scores.size() < searches) return std::nullopt;
  const double wanted = people_per_search * static_cast<double>(searches);
  const size_t tail = std::min(scores_in_tail, scores.size() / 2);
  if (!reaches(people_per_search)) return scores[scores.size() / 2];
  if (wanted >= static_cast<double>(tail)) return scores[static_cast<size_t>(wanted)];
  const size_t censored = tail / 5;
  double excess = 0;
  for (size_t i = 0; i < tail; ++i) excess += scores[std::max(i, censored)] - scores[tail];
  const double scale = excess / static_cast<double>(tail - censored);
  return std::nextafter(scores[tail] + scale * std::log(static_cast<double>(tail) / wanted),
                        HUGE_VAL);
}

std::shared_ptr<const Strangers> strangers_in(Snapshot& snapshot, const Model& model,
                                              const std::string& gallery, bool may_save) {
  constexpr size_t least_worth_saving = 50;  // searches
  Database& database = snapshot.database;
  const std::vector<GalleryBlocks::Slot> slots = list_slots(database, gallery);
  std::vector<int64_t> stamps(std::from_range,
                              slots | std::views::transform(&GalleryBlocks::Slot::stamp));
  std::ranges::sort(stamps);
  const BlockKey key{gallery, slots.at(0).number, -1};

  std::shared_ptr<const Strangers> known = snapshot.cache.strangers[{gallery, model.serial}];
  if (!known) known = read_block_row<Strangers>(database, model, key, parse_strangers);
  if (!known || !still_holds(*known, stamps)) {
    known = std::make_shared<const Strangers>(
        measure_strangers(snapshot, model, gallery, std::move(stamps), may_save));
    if (may_save && known->searches >= least_worth_saving) {
      try_to_save(snapshot, [&] { write_block_row(database, model, key, serialise(*known)); });
    }
  }
  return snapshot.cache.strangers[{gallery, model.serial}] = known;
}

}  // namespace face::store
