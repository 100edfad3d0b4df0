// Reads the score files of bob, pyeer, Kaldi, VoxCeleb and OpenBR, and any CSV with named columns.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "loader/records.h"
#include "loader/scores/trial.h"

namespace face::loader {

struct ScoreFiles {
  std::vector<std::filesystem::path> files;
  std::vector<std::filesystem::path> genuine;  // lists of one kind of score
  std::vector<std::filesystem::path> impostor;
  std::vector<std::string> columns;  // see find_columns()
  std::optional<bool> histogram;     // see ListReader
  bool distance = false;             // lower is more alike, so scores are negated
  bool force = false;                // see check_plausible()
  std::string dataset;               // a prefix for subjects' names
  // Where given, these replace what the files' names say.
  std::string run;
  std::string split;
  std::string fold;
  std::string pose;
  // The labels of a .npy matrix's rows and columns.
  std::string probe_names;
  std::string gallery_names;
};

// Hands every trial to `sink`, each with a run and a split. Returns the subjects' attributes, and
// notes for the user. An error may come after some trials. In a file without subjects, a trial
// whose labels name stored images gets their ids and subjects.
Dataset read_scores(const ScoreFiles& request, const TrialSink& sink,
                    const FindImage& find_image = {});

// Throws, unless forced, for scores that were probably misread: those that lack a kind of trial, or
// are worse than chance. `auc` is absent for the former.
void check_plausible(const ScoreFiles& request, std::string_view run, size_t genuine_scores,
                     std::optional<double> auc);

}  // namespace face::loader
