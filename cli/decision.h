// What `verify` and `search` share: naming a face, and printing the decisions about it.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>

#include "cli/command.h"
#include "store/decisions/decide.h"

namespace face::cli {

struct DecisionOptions {
  std::optional<std::string> model;
  std::optional<double> rate;
  std::optional<double> threshold;
  std::optional<int> face;
  std::optional<std::string> subject;
  std::optional<int64_t> k;

  // Checked as face_decide and face_identify check them.
  store::Deciding deciding() const;
};

// --model, --fmr, --threshold and --face.
void add_decision_options(CLI::App& app, DecisionOptions& options);

// A face named on the command line: a file, or else a stored image's name or id.
class NamedFace {
 public:
  NamedFace(store::Database& database, const std::string& name);

  // Valid as long as this is.
  store::Operand operand() const;

 private:
  std::variant<int64_t, Bytes, std::vector<float>>
      value_;  // an id, a file, or a .json file's vector
};

// The rows of face_identify for each face.
std::vector<std::vector<store::Identification>> identify(store::Session& session,
                                                         const std::string& gallery,
                                                         std::span<const NamedFace> probes,
                                                         const DecisionOptions& options);

// Prints decisions, and ends the command with the status that they call for.
class Verdicts {
 public:
  Verdicts(std::vector<std::string> columns, Format format);

  void add_row(Row row, const store::Decision& decision);

  // After a probe's rows. Its `name` is for messages, and may be empty if it is the only one.
  void end_probe(const std::string& name = {});

  void add_fault(std::string fault) { faults_.push_back(std::move(fault)); }

  // Throws Error if a probe had a fault or was undecided, or else NoMatch if one matched nobody.
  void finish();

 private:
  std::vector<std::string> columns_;
  Format format_;
  std::vector<Row> rows_;
  std::vector<std::string> faults_;
  bool all_match_ = true;
  bool probe_matches_ = false;
  std::string probe_undecided_;  // the reason
};

}  // namespace face::cli
