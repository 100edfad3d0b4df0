// What `embedding` learns from labelled vectors.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "methods/embedding/embedding_model.h"
#include "methods/framework/population.h"

namespace face::methods {

struct LearningSettings {
  std::vector<double> shrinkages;  // the candidates; see pose_space.h
  int rank = 0;
  int seed = 0;
};

struct Learning {
  std::optional<PoseScorers> scorers;  // none without the genuine trials to calibrate on
  Bytes held_out_scores;
  std::string report;  // JSON: what each pair of poses uses, and its held-out error
};

// The population's faces hold unit vectors. Of `options`, only `pairs` is read.
Learning learn_from_vectors(const Population& population, const Options& options,
                            const LearningSettings& settings, Job& job);

}  // namespace face::methods
