// The options of the commands that compare people by their embeddings.
#pragma once

#include "cli/command.h"
#include "store/people/faces.h"

namespace face::cli {

inline void add_likening_options(CLI::App& app, store::Likening& likening,
                                 const std::string& threshold_meaning) {
  app.add_option("--model", likening.model,
                 "An embedding model (default: the only or default one)");
  app.add_option("--threshold", likening.threshold, threshold_meaning)
      ->check(CLI::Range(0.0, 1.0).description(""));
}

}  // namespace face::cli
