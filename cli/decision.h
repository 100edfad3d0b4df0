// What `verify` and `search` share: naming a face, and turning a score into match or no match.
#pragma once

#include <optional>
#include <string>
#include <variant>

#include "cli/command.h"

namespace face::cli {

struct DecisionOptions {
  std::optional<std::string> model;
  double rate = 0.01;
  std::optional<double> threshold;
};

// --model, --fmr and --threshold.
void add_decision_options(CLI::App& app, DecisionOptions& options);

// A face named on the command line: a file, or else a stored image's name or id.
class NamedFace {
 public:
  NamedFace(store::Database& database, std::string name);

  const std::string& name() const { return name_; }
  void bind_to(store::Statement& statement) const;

 private:
  std::string name_;
  std::variant<int64_t, Bytes, std::string> value_;  // an id, a file, or a vector as JSON
};

// Prepares `sql`, with "{}" standing for ", ?" if a model is named and for nothing if not.
// The model is the last parameter: call bind_model() after the others.
store::Statement prepare_with_model(store::Database& database, fmt::format_string<const char*> sql,
                                    const std::optional<std::string>& model);
void bind_model(store::Statement& statement, const std::optional<std::string>& model);

// --threshold, or else the model's at --fmr: for one comparison, or for a search of `gallery`.
double choose_threshold(store::Database& database, const DecisionOptions& options,
                        const std::optional<std::string>& gallery);

// Why a photo that has a face may still have got no score.
std::string no_face_advice(store::Database& database);

}  // namespace face::cli
