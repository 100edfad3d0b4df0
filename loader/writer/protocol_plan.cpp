#include "loader/writer/protocol_plan.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "store/records/protocols.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

// Every image that the database will hold.
class Catalogue {
 public:
  Catalogue(store::Database& database, std::span<const ImageStep> steps) {
    for (auto rows = database.query("SELECT id, name, subject, fingerprint FROM main.face_images");
         rows.step();) {
      add({false, rows.integer(0)}, rows.string(1), rows.string(2));
      contents_[{false, rows.integer(0)}] =
          hash64(bytes_of(rows.text(3)), hash64(bytes_of(rows.text(2))));
    }
    for (const ImageStep& step : steps) {
      if (step.action == ImageStep::Action::skip) continue;
      const ImageKey key =
          step.id() != 0 ? ImageKey{false, step.id()} : ImageKey{true, &step - steps.data()};
      add(key, step.wanted.image.name, step.wanted.image.subject);
    }
  }

  std::optional<ImageKey> find(const std::string& name) const {
    auto found = keys_.find(name);
    if (found == keys_.end()) found = keys_.find(tidy(name));
    return found == keys_.end() ? std::nullopt : std::optional(found->second);
  }

  std::string_view subject(ImageKey key) const { return subjects_.at(key); }

  // The same for identical photos of one subject, once they are stored.
  uint64_t content(ImageKey key) const { return key.pending ? key.number : contents_.at(key); }

 private:
  // One table may say ./a.jpg and another a.jpg, and one may come from a Mac.
  static std::string tidy(const std::string& name) {
    return std::filesystem::path(normal_name(name)).lexically_normal();
  }

  void add(ImageKey key, const std::string& name, const std::string& subject) {
    keys_[name] = key;
    if (name.find("./") != std::string::npos || !is_plain_name(name))
      keys_.emplace(tidy(name), key);
    subjects_[key] = subject;
  }

  std::unordered_map<std::string, ImageKey> keys_;
  std::map<ImageKey, std::string> subjects_;
  std::map<ImageKey, uint64_t> contents_;
};

template <typename T>
void sort_unique(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

void put_in_order(ProtocolRows& rows) {
  for (auto& [place, part] : rows.parts) {
    sort_unique(part.roles);
    sort_unique(part.pairs);
  }
}

// The protocol's rows whose images exist. The names of the others are added to `absent`.
ProtocolRows existing_rows(const Protocol& protocol, const Catalogue& catalogue,
                           std::set<std::string>& absent, Faults& faults) {
  const auto find = [&](const std::vector<std::string>& images, std::string_view origin) {
    std::vector<ImageKey> keys;
    for (const std::string& image : images) {
      if (const auto key = catalogue.find(image)) {
        keys.push_back(*key);
      } else if (absent.insert(image).second && !protocol.may_lack_images) {
        faults.add(origin, fmt::format("no image is named {}; import it first, with the same path "
                                       "and --dataset",
                                       quote(image)));
      }
    }
    return keys;
  };

  ProtocolRows rows{protocol.name, protocol.closed_set};
  for (const Members& members : protocol.members) {
    for (const ImageKey key : find(members.images, members.origin)) {
      rows.parts[{members.fold, members.split}].roles.emplace_back(members.role, key);
    }
  }
  for (const Pairs& pairs : protocol.pairs) {
    const std::vector<ImageKey> probes = find(pairs.probes, pairs.origin);
    for (const ImageKey gallery : find(pairs.gallery, pairs.origin)) {
      if (probes.empty()) break;
      ProtocolPart& part = rows.parts[{pairs.fold, pairs.split}];
      for (const ImageKey probe : probes) part.pairs.emplace_back(gallery, probe);
    }
  }
  put_in_order(rows);
  return rows;
}

ProtocolRows stored_rows(store::Database& database, const std::string& name) {
  ProtocolRows stored{
      name,
      database.exists("SELECT 1 FROM main.face_protocols WHERE name = ? AND closed_set", name)};
  for (auto rows = database.query(
           "SELECT fold, split, role, image_id FROM main.face_protocol_images WHERE protocol = ?",
           name);
       rows.step();) {
    stored.parts[{rows.string(0), rows.string(1)}].roles.emplace_back(
        rows.string(2), ImageKey{false, rows.integer(3)});
  }
  for (auto rows = database.query("SELECT fold, split, gallery_id, probe_id FROM "
                                  "main.face_protocol_pairs WHERE protocol = ?",
                                  name);
       rows.step();) {
    stored.parts[{rows.string(0), rows.string(1)}].pairs.emplace_back(
        ImageKey{false, rows.integer(2)}, ImageKey{false, rows.integer(3)});
  }
  put_in_order(stored);
  return stored;
}

// A probe meets all of a subject's gallery images in one trial.
size_t count_trials(const ProtocolPart& part, const Catalogue& catalogue) {
  std::map<std::string_view, ImageKey> first_of_subject;
  std::map<ImageKey, ImageKey> stands_for;
  size_t probes = 0;
  for (const auto& [role, key] : part.roles) {
    if (role == "probe") ++probes;
    if (role == "gallery")
      stands_for[key] = first_of_subject.emplace(catalogue.subject(key), key).first->second;
  }
  if (part.pairs.empty()) return probes * first_of_subject.size();

  auto claims = part.pairs;
  for (auto& [gallery, probe] : claims)
    gallery = stands_for.emplace(gallery, gallery).first->second;
  sort_unique(claims);
  return claims.size();
}

size_t count_trials_of_one_photo(const ProtocolPart& part, const Catalogue& catalogue) {
  if (!part.pairs.empty()) {
    return std::ranges::count_if(part.pairs, [&](const auto& pair) {
      return catalogue.content(pair.first) == catalogue.content(pair.second);
    });
  }
  std::set<uint64_t> enrolled;
  for (const auto& [role, key] : part.roles) {
    if (role == "gallery") enrolled.insert(catalogue.content(key));
  }
  return std::ranges::count_if(part.roles, [&](const auto& member) {
    return member.first == "probe" && enrolled.contains(catalogue.content(member.second));
  });
}

// A trial is genuine if its subjects are one, whatever its list says.
void check_claims(const Dataset& dataset, const Catalogue& catalogue, Faults& faults) {
  for (const ClaimedPair& claim : dataset.claims) {
    const auto gallery = catalogue.find(claim.gallery);
    const auto probe = catalogue.find(claim.probe);
    if (!gallery || !probe) continue;
    const std::string_view first = catalogue.subject(*gallery);
    const std::string_view second = catalogue.subject(*probe);
    if (claim.genuine == (first == second)) continue;
    faults.add(
        claim.origin,
        fmt::format("the pair is listed as of {}, but its images are of {} and {}",
                    claim.genuine ? "one person" : "two people", quote(first), quote(second)));
  }
}

ProtocolSummary summarise(const ProtocolRows& rows, const Catalogue& catalogue,
                          std::vector<std::string>& notes) {
  std::map<std::string_view, size_t> trials_by_fold;
  size_t of_one_photo = 0;
  for (const auto& [place, part] : rows.parts) {
    trials_by_fold[place.first] += count_trials(part, catalogue);
    of_one_photo += count_trials_of_one_photo(part, catalogue);
  }
  if (of_one_photo > 0) {
    notes.push_back(fmt::format("trials of {} that have an identical photo on both sides: {}",
                                rows.name, of_one_photo));
  }
  ProtocolSummary summary{rows.name, trials_by_fold.size()};
  for (const auto& [fold, trials] : trials_by_fold) {
    summary.trials += trials;
    if (trials == 0)
      notes.push_back(
          fmt::format("fold {} of {} has no gallery or no probes", quote(fold), rows.name));
  }
  return summary;
}

bool includes(const ProtocolRows& whole, const ProtocolRows& some) {
  return std::ranges::all_of(some.parts, [&](const auto& entry) {
    const auto found = whole.parts.find(entry.first);
    return found != whole.parts.end() &&
           std::ranges::includes(found->second.roles, entry.second.roles) &&
           std::ranges::includes(found->second.pairs, entry.second.pairs);
  });
}

bool should_store(const ProtocolRows& rows, const ProtocolRows& stored, bool may_grow,
                  Faults& faults) {
  if (rows.parts == stored.parts) return rows.closed_set && !stored.closed_set;
  if (stored.parts.empty() || (may_grow && includes(rows, stored))) return true;
  return faults.resolve_conflict("protocol " + quote(rows.name),
                                 "it is already stored with other images or roles");
}

}  // namespace

std::vector<ProtocolRows> plan_protocols(store::Database& database, const Dataset& dataset,
                                         std::span<const ImageStep> steps, Summary& summary,
                                         Faults& faults) {
  if (dataset.protocols.empty()) return {};
  const Catalogue catalogue(database, steps);
  check_claims(dataset, catalogue, faults);
  std::vector<ProtocolRows> changes;
  for (const Protocol& protocol : dataset.protocols) {
    std::set<std::string> absent;
    ProtocolRows rows = existing_rows(protocol, catalogue, absent, faults);
    if (!absent.empty()) {
      if (!protocol.may_lack_images) continue;
      summary.notes.push_back(fmt::format("{} lacks images that were not found ({}): {}",
                                          protocol.name, absent.size(),
                                          first_few({absent.begin(), absent.end()})));
    }
    ProtocolSummary counts = summarise(rows, catalogue, summary.notes);
    if (counts.trials == 0 && protocol.may_lack_images) {
      summary.notes.push_back(protocol.name + " was not made, as it would have no trials");
      continue;
    }
    counts.changed =
        should_store(rows, stored_rows(database, rows.name), protocol.may_lack_images, faults);
    summary.protocols.push_back(counts);
    if (counts.changed) changes.push_back(std::move(rows));
  }
  return changes;
}

void write_protocol(store::Database& database, const ProtocolRows& protocol,
                    std::span<const ImageStep> steps) {
  const auto id = [&](ImageKey key) { return key.pending ? steps[key.number].id() : key.number; };
  store::ProtocolWriter writer(database, protocol.name, protocol.closed_set);
  for (const auto& [place, part] : protocol.parts) {
    const auto& [fold, split] = place;
    for (const auto& [role, image] : part.roles) writer.add_role(fold, split, role, id(image));
    for (const auto& [gallery, probe] : part.pairs)
      writer.add_pair(fold, split, id(gallery), id(probe));
  }
}

}  // namespace face::loader
