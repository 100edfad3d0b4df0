// What `verify` and `search` share: naming a face, and printing the decisions about it.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "cli/command.h"

namespace face::cli {

struct DecisionOptions {
  std::optional<std::string> model;
  std::optional<double> rate;
  std::optional<double> threshold;
  std::optional<int> face;
  std::optional<std::string> subject;
  std::optional<int64_t> k;

  // As face_decide and face_identify take them.
  std::string json() const;
};

// --model, --fmr, --threshold and --face.
void add_decision_options(CLI::App& app, DecisionOptions& options);

// A face named on the command line: a file, or else a stored image's name or id.
class NamedFace {
 public:
  NamedFace(store::Database& database, std::string name);

  const std::string& name() const { return name_; }
  // The face must outlive the statement.
  void bind_to(store::Statement& statement) const;

 private:
  std::string name_;
  std::variant<int64_t, Bytes, std::string> value_;  // an id, a file, or a vector as JSON
};

// Those columns of the rows of face_identify.
store::Statement identify(store::Database& database, std::string_view columns,
                          const std::string& gallery, const NamedFace& probe,
                          const DecisionOptions& options);

// Prints decisions, and ends the command with the status that they call for.
class Verdicts {
 public:
  // `columns` include outcome and reason.
  Verdicts(std::vector<std::string> columns, Format format);

  // One probe's rows, whose columns follow those in `start`.
  void add(store::Statement& rows, const Row& start = {});
  void add_fault(std::string fault) { faults_.push_back(std::move(fault)); }

  // Throws Error if a probe had a fault or was undecided, or else NoMatch if one matched nobody.
  void finish();

 private:
  std::vector<std::string> columns_;
  Format format_;
  std::vector<Row> rows_;
  std::vector<std::string> faults_;
  bool all_match_ = true;
};

}  // namespace face::cli
