#include "loader/formats/template_list.h"

#include <algorithm>
#include <unordered_map>

#include "loader/scores/columns.h"

namespace face::loader {
namespace {

// The places of one set's templates on one side, by name.
using Places = std::unordered_map<std::string_view, uint32_t>;

struct PairColumns {
  size_t gallery = 0;
  size_t probe = 1;
  std::optional<size_t> kind, fold, split;
};

PairColumns find_pair_columns(Rows& rows) {
  const auto side = [&](const std::string& name) {
    return rows.any_column({name + "_template", name});
  };
  if (rows.find_header([&](const Rows&) { return side("gallery") && side("probe"); }))
    return {*side("gallery"), *side("probe"), find_kind_column(rows), rows.column("fold"),
            rows.column("split")};
  if (rows.find_data([](const Rows& row) { return row.size() == 3 && parse_genuine(row[2]); }))
    return {.kind = 2};
  if (rows.find_data([](const Rows& row) { return row.size() == 2; })) return {};
  throw Error("{}: expected rows of two templates, and perhaps 1 or 0", rows.name());
}

class PairReader {
 public:
  PairReader(const std::filesystem::path& file, std::vector<TemplateSet>& sets)
      : rows_(file), columns_(find_pair_columns(rows_)), sets_(sets) {
    for (const TemplateSet& set : sets) {
      auto& [gallery, probes] = places_.emplace_back();
      for (uint32_t i = 0; i < set.templates.size(); ++i)
        (set.templates[i].role == "gallery" ? gallery : probes)[set.templates[i].name] = i;
    }
  }

  void read() {
    while (rows_.next()) {
      const size_t set = set_of_row();
      const auto& [gallery, probes] = places_[set];
      sets_[set].pairs.push_back({place_of(probes, columns_.probe, "probe"),
                                  place_of(gallery, columns_.gallery, "gallery"), kind_of_row()});
    }
    if (std::ranges::any_of(sets_, [](const TemplateSet& set) { return set.pairs.empty(); }))
      throw Error("{}: it lists no trial for some fold or split of the templates", rows_.name());
  }

 private:
  size_t set_of_row() const {
    const auto fits = [&](const TemplateSet& set) {
      return (!columns_.fold || rows_[*columns_.fold] == set.fold) &&
             (!columns_.split || rows_[*columns_.split] == set.split);
    };
    if (std::ranges::count_if(sets_, fits) != 1)
      rows_.fail("expected the fold and split (dev or eval) of some templates, in those columns");
    return std::ranges::find_if(sets_, fits) - sets_.begin();
  }

  uint32_t place_of(const Places& places, size_t column, std::string_view role) const {
    const auto found = places.find(rows_[column]);
    if (found == places.end()) rows_.fail("no {} template is named {}", role, quote(rows_[column]));
    return found->second;
  }

  int8_t kind_of_row() const {
    if (!columns_.kind) return -1;
    const std::optional<bool> genuine = parse_genuine(rows_[*columns_.kind]);
    if (!genuine)
      rows_.fail("the kind of trial is {}; expected 1 or 0", quote(rows_[*columns_.kind]));
    return *genuine ? 1 : 0;
  }

  Rows rows_;
  PairColumns columns_;
  std::vector<TemplateSet>& sets_;
  std::vector<std::pair<Places, Places>> places_;
};

// Puts the pairs in order, and drops the templates that none of them has.
void settle_pairs(TemplateSet& set) {
  const auto order = [](const TemplatePair& pair) {
    return uint64_t{pair.probe} << 32 | pair.gallery;
  };
  std::ranges::sort(set.pairs, {}, order);
  // One that is listed both ways stays twice, so that the wrong claim is found.
  const auto is_repeat = [&](const TemplatePair& a, const TemplatePair& b) {
    return order(a) == order(b) && a.genuine == b.genuine;
  };
  set.pairs.erase(std::unique(set.pairs.begin(), set.pairs.end(), is_repeat), set.pairs.end());

  std::vector<bool> is_used(set.templates.size());
  for (const TemplatePair& pair : set.pairs) is_used[pair.gallery] = is_used[pair.probe] = true;
  std::vector<uint32_t> places;
  std::vector<ListedTemplate> used;
  for (size_t i = 0; i < is_used.size(); ++i) {
    places.push_back(used.size());
    if (is_used[i]) used.push_back(std::move(set.templates[i]));
  }
  set.templates = std::move(used);
  for (TemplatePair& pair : set.pairs)
    pair = {places[pair.probe], places[pair.gallery], pair.genuine};
}

}  // namespace

void TemplateDrafts::add(const Member& member, const Rows& rows) {
  for (const char* role : {"gallery", "probe"}) {
    if (!member.role.empty() && member.role != role) continue;
    ListedTemplate& listed = drafts_[{member.fold, member.split}][{member.name, role}];
    if (listed.images.empty()) listed = {.name = member.name, .role = role, .origin = rows.where()};
    listed.images.push_back(member.image);
    listed.media.push_back(member.media);
  }
}

std::vector<TemplateSet> TemplateDrafts::finish(const std::filesystem::path& pairs) && {
  std::vector<TemplateSet> sets;
  for (auto& [place, templates] : drafts_) {
    TemplateSet& set = sets.emplace_back(TemplateSet{place.first, place.second});
    for (auto& [key, listed] : templates) set.templates.push_back(std::move(listed));
  }
  if (pairs.empty()) return sets;
  if (sets.empty())
    throw Error("{} lists trials of templates, but the protocol has none", pairs.string());
  PairReader(pairs, sets).read();
  std::ranges::for_each(sets, settle_pairs);
  return sets;
}

}  // namespace face::loader
