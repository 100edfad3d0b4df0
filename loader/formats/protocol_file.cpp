#include "loader/formats/protocol_file.h"

#include <set>

#include "loader/formats/manifest.h"
#include "loader/formats/pair_list.h"
#include "loader/formats/template_list.h"
#include "loader/scores/columns.h"
#include "loader/text/archive.h"
#include "loader/text/rows.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

// Spellings, and what each means.
using Words = std::map<std::string, std::string>;

const Words roles = {{"world", "world"},   {"train", "world"},    {"gallery", "gallery"},
                     {"enrol", "gallery"}, {"enroll", "gallery"}, {"probe", "probe"}};
const Words splits = {{"", "eval"}, {"eval", "eval"}, {"test", "eval"}, {"dev", "dev"}};
const Words answers = {{"", "no"},   {"0", "no"},     {"false", "no"}, {"no", "no"},
                       {"1", "yes"}, {"true", "yes"}, {"yes", "yes"}};

std::string_view cell(const Rows& rows, std::string_view name) {
  const auto column = rows.column(name);
  return column ? rows[*column] : "";
}

// A column that may be left out, but not left empty.
std::string_view filled_or(const Rows& rows, std::string_view name, std::string_view otherwise) {
  const auto column = rows.column(name);
  return column ? rows.filled(*column) : otherwise;
}

const std::string& word(const Rows& rows, std::string_view name, const Words& words,
                        std::string_view expected) {
  const auto found = words.find(lower_case(cell(rows, name)));
  if (found == words.end())
    rows.fail("{} is {}; expected {}", name, quote(cell(rows, name)), expected);
  return found->second;
}

// Notes the columns that have no meaning here, and returns the one that says which pairs are
// genuine.
std::optional<size_t> survey_columns(Rows& rows, Dataset& dataset) {
  const std::optional<size_t> kind = rows.column("probe") ? find_kind_column(rows) : std::nullopt;
  std::set<std::optional<size_t>> known = {kind};
  for (const char* name : {"protocol", "fold", "split", "role", "path", "gallery", "probe",
                           "closed_set", "template", "media"})
    known.insert(rows.column(name));
  std::vector<std::string> unknown;
  for (size_t i = 0; i < rows.columns().size(); ++i) {
    if (!known.contains(i) && !rows.columns()[i].empty()) unknown.push_back(rows.columns()[i]);
  }
  note(dataset.notes,
       "columns not used, as they are not protocol, fold, split, role, path, gallery, probe, "
       "template, media or closed_set",
       unknown);
  return kind;
}

Dataset from_pair_list(std::vector<ListedPair>& pairs, const std::string& stem,
                       const ProtocolFileOptions& options) {
  Dataset dataset{.protocols = {{options.name.empty() ? stem : options.name, options.closed_set}},
                  .names_loosely = true};
  dataset.protocols[0].trains_on_other_folds = options.trains_on_other_folds;
  for (auto& [pair, fold] : pairs) {
    pair.gallery = image_name(options.dataset, pair.gallery);
    pair.probe = image_name(options.dataset, pair.probe);
    dataset.protocols[0].pairs.push_back({fold, "eval", {pair.gallery}, {pair.probe}, pair.origin});
    dataset.claims.push_back(pair);
  }
  return dataset;
}

// As IJB's lists have them: an image, its template, and perhaps its video.
Dataset from_bare_templates(Rows& rows, const std::string& stem,
                            const ProtocolFileOptions& options) {
  if (!rows.find_data([](const Rows& row) { return row.size() == 2 || row.size() == 3; }))
    throw Error("{}: expected rows of an image, its template and perhaps its media", rows.name());
  TemplateDrafts templates;
  while (rows.next()) {
    templates.add(
        {only_fold, "eval", "", std::string(rows.filled(1)),
         image_name(options.dataset, rows.filled(0)), std::string(rows.size() > 2 ? rows[2] : "")},
        rows);
  }
  Dataset dataset{.protocols = {{options.name.empty() ? stem : options.name, options.closed_set}}};
  dataset.protocols[0].template_sets = std::move(templates).finish(options.template_pairs);
  return dataset;
}

struct ProtocolDraft {
  Protocol protocol;
  bool has_folds = false;
  TemplateDrafts templates;
};

void add_row(const Rows& rows, const ProtocolFileOptions& options, ProtocolDraft& draft) {
  Protocol& protocol = draft.protocol;
  const std::string fold(cell(rows, "fold").empty() ? only_fold : cell(rows, "fold"));
  const std::string& split = word(rows, "split", splits, "eval or dev");
  const auto image = [&](std::string_view column) {
    return image_name(options.dataset, filled_or(rows, column, ""));
  };
  if (rows.column("gallery") && rows.column("probe") && cell(rows, "path").empty()) {
    protocol.pairs.push_back({fold, split, {image("gallery")}, {image("probe")}, rows.where()});
  } else if (!cell(rows, "template").empty()) {
    const bool is_by_pairs = !options.template_pairs.empty() && cell(rows, "role").empty();
    const std::string role = is_by_pairs ? "" : word(rows, "role", roles, "gallery or probe");
    if (role == "world") rows.fail("a world image is in no template; leave that cell empty");
    draft.templates.add({fold, split, role, std::string(cell(rows, "template")), image("path"),
                         std::string(cell(rows, "media"))},
                        rows);
  } else {
    const std::string& role = word(rows, "role", roles, "world, gallery or probe");
    protocol.members.push_back({fold, split, role, {image("path")}, rows.where()});
  }
  if (word(rows, "closed_set", answers, "0 or 1") == "yes") protocol.closed_set = true;
}

}  // namespace

Dataset read_protocol_file(const std::filesystem::path& file, const ProtocolFileOptions& options) {
  Rows rows(file);
  const std::string stem = unpacked_name(file).stem();
  const auto is_header = [](const Rows& row) {
    return (row.column("gallery") && row.column("probe")) ||
           ((row.column("role") || row.column("template")) && row.column("path"));
  };
  if (!rows.find_header(is_header)) {
    if (!options.template_pairs.empty()) return from_bare_templates(rows, stem, options);
    if (auto pairs = read_pair_list(file)) return from_pair_list(*pairs, stem, options);
    try {
      rows.require_header({"role", "path"});
    } catch (const Error& error) {
      throw Error("{}; or with gallery, probe; or rows of two paths and 1 or 0", error.what());
    }
  }
  Dataset dataset;
  const std::optional<size_t> kind = survey_columns(rows, dataset);

  std::map<std::string, ProtocolDraft> drafts;
  while (rows.next()) {
    const std::string name(filled_or(rows, "protocol", stem));
    const bool has_fold = !cell(rows, "fold").empty();
    ProtocolDraft& draft =
        drafts.try_emplace(name, ProtocolDraft{{name, options.closed_set}, has_fold}).first->second;
    if (has_fold != draft.has_folds)
      rows.fail("fold is empty in some rows of {}, but not in all", quote(name));
    add_row(rows, options, draft);
    if (const auto genuine =
            kind && cell(rows, "path").empty() ? parse_genuine(rows[*kind]) : std::nullopt) {
      dataset.claims.push_back({image_name(options.dataset, cell(rows, "gallery")),
                                image_name(options.dataset, cell(rows, "probe")), *genuine,
                                rows.where()});
    }
  }
  if (drafts.empty()) throw Error("{}: no rows follow the header", file.string());
  if (drafts.size() > 1 && !options.name.empty()) {
    throw Error("{} holds {} protocols, which cannot share one --name", file.string(),
                drafts.size());
  }

  for (auto& [name, draft] : drafts) {
    if (!options.name.empty()) draft.protocol.name = options.name;
    draft.protocol.trains_on_other_folds = options.trains_on_other_folds;
    draft.protocol.template_sets = std::move(draft.templates).finish(options.template_pairs);
    dataset.protocols.push_back(std::move(draft.protocol));
  }
  return dataset;
}

}  // namespace face::loader
