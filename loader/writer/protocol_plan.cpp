#include "loader/writer/protocol_plan.h"

#include <algorithm>
#include <set>

#include "store/db/switched.h"
#include "store/records/protocols.h"
#include "support/sorted.h"

namespace face::loader {
namespace {

std::optional<ImageKey> find_image(const Dataset& dataset, const Catalogue& catalogue,
                                   const std::string& name) {
  return dataset.names_loosely ? catalogue.find_loosely(name) : catalogue.find(name);
}

void put_in_order(ProtocolRows& rows) {
  for (auto& [place, part] : rows.parts) {
    sort_unique(part.roles);
    sort_unique(part.pairs);
  }
}

// In LFW's and CFP's lists, no two folds share a person.
void add_worlds_of_other_folds(ProtocolRows& rows, const Catalogue& catalogue) {
  std::map<std::string, std::set<ImageKey>> tested;  // by fold
  for (const auto& [place, part] : rows.parts) {
    for (const auto& [gallery, probe] : part.pairs) tested[place.first].insert({gallery, probe});
  }
  for (const auto& [fold, own] : tested) {
    std::set<std::string_view> subjects;
    for (const ImageKey key : own) subjects.insert(catalogue.subject(key));
    for (const auto& [other, images] : tested) {
      for (const ImageKey key : images) {
        if (!subjects.contains(catalogue.subject(key)))
          rows.parts[{fold, "eval"}].roles.emplace_back("world", key);
      }
    }
  }
}

std::vector<ImageKey> probes_in_world(const ProtocolRows& rows) {
  std::vector<ImageKey> shared;
  for (const auto& [place, part] : rows.parts) {
    for (const auto& [role, key] : part.roles) {
      if (role == "probe" &&
          std::ranges::binary_search(part.roles, std::pair(std::string("world"), key)))
        shared.push_back(key);
    }
  }
  return shared;
}

// The protocol's rows whose images exist. The names of the others are added to `absent`.
ProtocolRows existing_rows(const Dataset& dataset, const Protocol& protocol,
                           const Catalogue& catalogue, std::set<std::string>& absent,
                           Faults& faults) {
  const auto find = [&](const std::vector<std::string>& images, std::string_view origin) {
    std::vector<ImageKey> keys;
    for (const std::string& image : images) {
      if (const auto key = find_image(dataset, catalogue, image)) {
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
  if (protocol.trains_on_other_folds) add_worlds_of_other_folds(rows, catalogue);
  put_in_order(rows);
  if (protocol.has_published_world) rows.overlaps = probes_in_world(rows);
  for (const TemplateSet& set : protocol.template_sets)
    rows.templates.push_back(plan_templates(protocol.name, set, catalogue, faults));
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
    const auto gallery = find_image(dataset, catalogue, claim.gallery);
    const auto probe = find_image(dataset, catalogue, claim.probe);
    if (!gallery || !probe) continue;
    const std::string_view first = catalogue.subject(*gallery);
    const std::string_view second = catalogue.subject(*probe);
    if (first.empty() || second.empty()) {
      faults.add(claim.origin, fmt::format("the subject of {} is not known",
                                           quote(first.empty() ? claim.gallery : claim.probe)));
      continue;
    }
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
  for (const TemplateRows& templates : rows.templates) {
    trials_by_fold[templates.set->fold] += templates.trials();
    if (!templates.new_subjects.empty()) {
      notes.push_back(fmt::format(
          "images without a subject, which get one from the genuine pairs that {} lists: {}",
          rows.name, templates.new_subjects.size()));
    }
  }
  if (!rows.overlaps.empty()) {
    notes.push_back(fmt::format("probes of {} that its published training list holds too: {}",
                                rows.name, rows.overlaps.size()));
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

bool should_store(store::Database& database, const ProtocolRows& rows, bool may_grow,
                  Faults& faults) {
  const ProtocolRows stored = stored_rows(database, rows.name);
  const uint64_t templates = digest_of_templates(database, rows.name);
  if (stored.parts.empty() && templates == 0) return true;
  if (templates == digest_of_templates(rows.templates)) {
    if (rows.parts == stored.parts) return rows.closed_set && !stored.closed_set;
    if (may_grow && includes(rows, stored)) return true;
  }
  return faults.resolve_conflict("protocol " + quote(rows.name),
                                 "it is already stored with other images or roles");
}

}  // namespace

std::vector<ProtocolRows> plan_protocols(store::Database& database, const Dataset& dataset,
                                         std::span<const ImageStep> steps, ImportSummary& summary,
                                         Faults& faults) {
  if (dataset.protocols.empty()) return {};
  const Catalogue catalogue(database, steps);
  check_claims(dataset, catalogue, faults);
  std::vector<ProtocolRows> changes;
  for (const Protocol& protocol : dataset.protocols) {
    std::set<std::string> absent;
    ProtocolRows rows = existing_rows(dataset, protocol, catalogue, absent, faults);
    if (!absent.empty()) {
      if (!protocol.may_lack_images) continue;
      note(summary.notes, protocol.name + " lacks images that were not found",
           {absent.begin(), absent.end()});
    }
    ProtocolSummary counts = summarise(rows, catalogue, summary.notes);
    if (counts.trials == 0 && protocol.may_lack_images) {
      summary.notes.push_back(protocol.name + " was not made, as it would have no trials");
      continue;
    }
    counts.changed = should_store(database, rows, protocol.may_lack_images, faults);
    summary.protocols.push_back(counts);
    if (counts.changed) changes.push_back(std::move(rows));
  }
  return changes;
}

void write_protocol(store::Database& database, const ProtocolRows& protocol,
                    std::span<const ImageStep> steps) {
  const auto id = [&](ImageKey key) { return key.pending ? steps[key.number].id() : key.number; };
  store::ProtocolWriter writer(database, protocol.name, protocol.closed_set);
  // The triggers only check that the images and the protocol exist, as they do.
  auto without_triggers =
      triggers_off_if_ours(database, {"face_protocol_images", "face_protocol_pairs"});
  for (const auto& [place, part] : protocol.parts) {
    const auto& [fold, split] = place;
    for (const auto& [role, image] : part.roles) writer.add_role(fold, split, role, id(image));
    for (const auto& [gallery, probe] : part.pairs)
      writer.add_pair(fold, split, id(gallery), id(probe));
  }
  writer.flush();
  without_triggers.reset();
  for (const ImageKey key : protocol.overlaps) writer.add_overlap(id(key));
  for (const TemplateRows& templates : protocol.templates) write_templates(writer, templates);
  writer.flush();
}

}  // namespace face::loader
