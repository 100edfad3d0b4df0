#include "loader/formats/protocol_file.h"

#include "loader/formats/manifest.h"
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
  if (!rows.find_header(
          [](const Rows& header) { return header.column("gallery") && header.column("probe"); })) {
    rows.require_header({"role", "path"});
  }

  struct Draft {
    Protocol protocol;
    bool has_folds = false;
  };
  const std::string stem = file.stem().string();
  std::map<std::string, Draft> drafts;
  while (rows.next()) {
    const std::string name(filled_or(rows, "protocol", stem));
    const bool has_fold = !cell(rows, "fold").empty();
    Draft& draft =
        drafts.try_emplace(name, Draft{{name, options.closed_set}, has_fold}).first->second;
    if (has_fold != draft.has_folds)
      rows.fail("fold is empty in some rows of {}, but not in all", quote(name));
    add_row(rows, options.dataset, draft.protocol);
  }
  if (drafts.empty()) throw Error("{}: no rows follow the header", file.string());
  if (drafts.size() > 1 && !options.name.empty()) {
    throw Error("{} holds {} protocols, which cannot share one --name", file.string(),
                drafts.size());
  }

  Dataset dataset;
  for (auto& [name, draft] : drafts) {
    if (!options.name.empty()) draft.protocol.name = options.name;
    dataset.protocols.push_back(std::move(draft.protocol));
  }
  return dataset;
}

}  // namespace face::loader
