// Scores as a table with a row per probe and a column per gallery sample.
#pragma once

#include "loader/records.h"
#include "loader/scores/trial.h"
#include "loader/text/rows.h"

namespace face::loader {

struct MatrixTarget {
  ScoreRow base;
  TrialSink sink;
  const FindImage& find_image;  // if it finds every label, it tells the subjects
  Dataset& dataset;
};

// False, with nothing read, if `rows` is no such table. Other fields of a trial are those of
// `base`.
//
// The first row and column hold labels, which show the subjects: ada, ada/1.jpg or ada_01. A square
// of bare numbers has its genuine trials on the diagonal.
bool read_score_matrix(Rows& rows, const MatrixTarget& target);

// The same from a .npy file, and two lists of labels.
void read_score_array(const std::filesystem::path& file, const std::filesystem::path& probes,
                      const std::filesystem::path& gallery, const MatrixTarget& target);

}  // namespace face::loader
