#include "loader/writer/template_plan.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace face::loader {
namespace {

uint64_t hash_of_cells(std::initializer_list<std::string_view> cells, uint64_t seed = 0) {
  for (const std::string_view cell : cells) seed = hash64(bytes_of(cell), seed);
  return seed;
}

// Sets of templates, each known by one of its members.
class Joined {
 public:
  explicit Joined(size_t count) : above_(count) { std::ranges::iota(above_, 0); }

  size_t root(size_t member) {
    while (above_[member] != member) member = above_[member] = above_[above_[member]];
    return member;
  }

  void join(size_t first, size_t second) {
    const size_t one = root(first);
    const size_t other = root(second);
    above_[std::max(one, other)] = std::min(one, other);
  }

 private:
  std::vector<size_t> above_;
};

// Templates are of one person if they share an image, or are listed as genuine.
std::vector<std::string> infer_people(const std::string& protocol, TemplateRows& rows) {
  const TemplateSet& set = *rows.set;
  Joined people(set.templates.size());
  std::unordered_map<int64_t, size_t> first_with;
  for (size_t i = 0; i < rows.ids.size(); ++i) {
    for (const int64_t id : rows.ids[i])
      people.join(i, first_with.try_emplace(id, i).first->second);
  }
  for (const TemplatePair& pair : set.pairs) {
    if (pair.genuine == 1) people.join(pair.gallery, pair.probe);
  }
  std::vector<std::string> subjects;
  for (size_t i = 0; i < rows.ids.size(); ++i) {
    subjects.push_back(prefixed(protocol, set.templates[people.root(i)].name));
    for (const int64_t id : rows.ids[i]) rows.new_subjects[id] = subjects.back();
  }
  return subjects;
}

void check_template_claims(const TemplateSet& set, const std::vector<std::string>& subjects,
                           Faults& faults) {
  constexpr size_t most_faults = 100;
  size_t found = 0;
  for (const auto [probe, gallery, genuine] : set.pairs) {
    if (genuine < 0 || subjects[gallery].empty() || subjects[probe].empty() ||
        (genuine == 1) == (subjects[gallery] == subjects[probe]))
      continue;
    faults.add(set.templates[probe].origin,
               fmt::format("templates {} and {} are listed as of {}, but are of {} and {}",
                           quote(set.templates[gallery].name), quote(set.templates[probe].name),
                           genuine == 1 ? "one person" : "two people", quote(subjects[gallery]),
                           quote(subjects[probe])));
    if (++found == most_faults) return;
  }
}

}  // namespace

size_t TemplateRows::trials() const {
  const auto with_role = [&](std::string_view role) {
    return std::ranges::count(set->templates, role, &ListedTemplate::role);
  };
  return set->pairs.empty() ? with_role("gallery") * with_role("probe") : set->pairs.size();
}

TemplateRows plan_templates(const std::string& protocol, const TemplateSet& set,
                            const Catalogue& catalogue, Faults& faults) {
  TemplateRows rows{&set};
  std::vector<std::string> subjects;
  for (const ListedTemplate& listed : set.templates) {
    std::vector<int64_t>& ids = rows.ids.emplace_back();
    std::string& subject = subjects.emplace_back();
    for (const std::string& image : listed.images) {
      const std::optional<ImageKey> key = catalogue.find_loosely(image);
      if (!key) {
        faults.add(listed.origin,
                   fmt::format("no image is named {}; import it first", quote(image)));
        continue;
      }
      if (ids.empty()) subject = catalogue.subject(*key);
      ids.push_back(key->number);
      if (catalogue.subject(*key) == subject) continue;
      faults.add(listed.origin,
                 fmt::format("template {} has images of both {} and {}", quote(listed.name),
                             quote(subject), quote(catalogue.subject(*key))));
      break;
    }
  }
  faults.throw_if_any();
  const bool is_judged =
      !set.pairs.empty() && !std::ranges::contains(set.pairs, -1, &TemplatePair::genuine);
  if (is_judged && std::ranges::all_of(subjects, &std::string::empty))
    subjects = infer_people(protocol, rows);
  check_template_claims(set, subjects, faults);
  return rows;
}

uint64_t digest_of_templates(const std::vector<TemplateRows>& sets) {
  uint64_t sum = 0;
  for (const auto& [set, ids, new_subjects] : sets) {
    for (size_t i = 0; i < ids.size(); ++i) {
      const ListedTemplate& listed = set->templates[i];
      std::set<int64_t> seen;
      for (size_t j = 0; j < ids[i].size(); ++j) {
        if (!seen.insert(ids[i][j]).second) continue;
        sum += hash_of_cells({set->fold, set->split, listed.role, listed.name, listed.media[j]},
                             ids[i][j]);
      }
    }
    for (const TemplatePair& pair : set->pairs) {
      sum += hash_of_cells({set->fold, set->split, set->templates[pair.gallery].name,
                            set->templates[pair.probe].name});
    }
  }
  return sum;
}

uint64_t digest_of_templates(store::Database& database, const std::string& protocol) {
  uint64_t sum = 0;
  for (auto row = database.query("SELECT fold, split, role, template, media, image_id"
                                 " FROM main.face_protocol_templates WHERE protocol = ?1",
                                 protocol);
       row.step();) {
    sum += hash_of_cells({row.text(0), row.text(1), row.text(2), row.text(3), row.text(4)},
                         row.integer(5));
  }
  for (auto row = database.query("SELECT fold, split, gallery_template, probe_template"
                                 " FROM main.face_protocol_template_pairs WHERE protocol = ?1",
                                 protocol);
       row.step();) {
    sum += hash_of_cells({row.text(0), row.text(1), row.text(2), row.text(3)});
  }
  return sum;
}

void write_templates(store::ProtocolWriter& writer, const TemplateRows& rows) {
  const TemplateSet& set = *rows.set;
  for (const auto& [id, subject] : rows.new_subjects) writer.label_image(id, subject);
  for (size_t i = 0; i < rows.ids.size(); ++i) {
    const ListedTemplate& listed = set.templates[i];
    for (size_t j = 0; j < rows.ids[i].size(); ++j)
      writer.add_to_template(set.fold, set.split, listed.role, listed.name, rows.ids[i][j],
                             listed.media[j]);
  }
  for (const TemplatePair& pair : set.pairs) {
    writer.add_template_pair(set.fold, set.split, set.templates[pair.gallery].name,
                             set.templates[pair.probe].name);
  }
}

}  // namespace face::loader
