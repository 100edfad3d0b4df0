#include "loader/formats/protocol_file.h"

#include <set>

#include "loader/formats/manifest.h"
#include "loader/formats/pair_list.h"
#include "loader/scores/columns.h"
#include "loader/text/archive.h"
#include "loader/text/rows.h"
#include "loader/text/text.h"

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
  for (const char* name :
       {"protocol", "fold", "split", "role", "path", "gallery", "probe", "closed_set"})
    known.insert(rows.column(name));
  std::vector<std::string> unknown;
  for (size_t i = 0; i < rows.columns().size(); ++i) {
    if (!known.contains(i) && !rows.columns()[i].empty()) unknown.push_back(rows.columns()[i]);
  }
  dataset.note(
      "columns not used, as they are not protocol, fold, split, role, path, gallery, probe or "
      "closed_set",
      unknown);
  return kind;
}

Dataset from_pair_list(std::vector<ListedPair> pairs, const std::string& stem,
                       const ProtocolFileOptions& options) {
  Dataset dataset{.protocols = {{options.name.empty() ? stem : options.name, options.closed_set}}};
  for (auto& [pair, fold] : pairs) {
    pair.gallery = image_name(options.dataset, pair.gallery);
    pair.probe = image_name(options.dataset, pair.probe);
    dataset.protocols[0].pairs.push_back({fold, "eval", {pair.gallery}, {pair.probe}, pair.origin});
    dataset.claims.push_back(pair);
  }
  return dataset;
}

void add_row(const Rows& rows, std::string_view dataset, Protocol& protocol) {
  const std::string fold(cell(rows, "fold").empty() ? only_fold : cell(rows, "fold"));
  const std::string& split = word(rows, "split", splits, "eval or dev");
  const auto image = [&](std::string_view column) {
    return image_name(dataset, filled_or(rows, column, ""));
  };
  if (rows.column("gallery") && rows.column("probe") && cell(rows, "path").empty()) {
    protocol.pairs.push_back({fold, split, {image("gallery")}, {image("probe")}, rows.where()});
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
           (row.column("role") && row.column("path"));
  };
  if (!rows.find_header(is_header)) {
    if (auto pairs = read_pair_list(file)) return from_pair_list(std::move(*pairs), stem, options);
    try {
      rows.require_header({"role", "path"});
    } catch (const Error& error) {
      throw Error("{}; or with gallery, probe; or rows of two paths and 1 or 0", error.what());
    }
  }
  Dataset dataset;
  const std::optional<size_t> kind = survey_columns(rows, dataset);

  struct Draft {
    Protocol protocol;
    bool has_folds = false;
  };
  std::map<std::string, Draft> drafts;
  while (rows.next()) {
    const std::string name(filled_or(rows, "protocol", stem));
    const bool has_fold = !cell(rows, "fold").empty();
    Draft& draft =
        drafts.try_emplace(name, Draft{{name, options.closed_set}, has_fold}).first->second;
    if (has_fold != draft.has_folds)
      rows.fail("fold is empty in some rows of {}, but not in all", quote(name));
    add_row(rows, options.dataset, draft.protocol);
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
    dataset.protocols.push_back(std::move(draft.protocol));
  }
  return dataset;
}

}  // namespace face::loader
