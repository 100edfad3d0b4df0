// The options that say how to read score files, for `import scores` and `report`.
#pragma once

#include <CLI/CLI.hpp>

#include "loader/scores/read.h"

namespace face::cli {

// All but --run, which means more to a report. They form the option group that is returned.
inline CLI::App* add_score_file_options(CLI::App& app, loader::ScoreFiles& request) {
  CLI::App* group = app.add_option_group("Score files");
  const auto add_list = [&](const char* name, auto& values, const char* description) {
    return group->add_option(name, values, description)->allow_extra_args(false);
  };
  add_list("--genuine", request.genuine, "A list of genuine scores")->type_name("FILE");
  add_list("--impostor", request.impostor, "A list of impostor scores")->type_name("FILE");
  group->add_flag_callback(
      "--histogram", [&] { request.histogram = true; },
      "Line k of the impostor list counts the scores equal to k");
  group->add_flag_callback(
      "--no-histogram", [&] { request.histogram = false; },
      "It holds scores, although they look like counts");
  add_list("--columns", request.columns,
           "What the cells are: score=NAME,genuine=NAME for a header, or else _,genuine,score")
      ->delimiter(',');
  group->add_flag("--distance", request.distance, "Lower scores are more alike: negate them");
  group->add_flag("--force", request.force, "Accept scores worse than chance, or of one kind only");
  group->add_option("--split", request.split, "dev or eval (default)")
      ->check(CLI::IsMember({"dev", "eval"}).description(""));
  group->add_option("--fold", request.fold, "The fold of these trials");
  group->add_option("--pose", request.pose, "Their probes' pose");
  group->add_option("--dataset", request.dataset, "Prefix subjects' names with DATASET/");
  group->add_option("--probes", request.probe_names, "The names of a .npy matrix's rows")
      ->type_name("LIST");
  group->add_option("--gallery", request.gallery_names, "And of its columns (default: the same)")
      ->type_name("LIST");
  return group;
}

}  // namespace face::cli
