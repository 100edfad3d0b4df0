// Strangers score higher in some pairs of poses than in others. Each pair's cosine is shifted so
// that one threshold serves all, and one line then makes it a log-likelihood ratio.
#include "methods/embedding/default_model.h"

#include <nlohmann/json.hpp>

#include "methods/embedding/default_constants.h"
#include "methods/embedding/network_input.h"
#include "methods/embedding/pose_space.h"
#include "model/vector_source.h"

namespace face::methods {
namespace {

constexpr size_t default_dimensions = 256;
constexpr int turn_step = 45;  // degrees between views

Scorer shifted_cosine(double shift) {
  Scorer scorer(cosine_model(default_dimensions));
  scorer.calibrate({defaults::slope, defaults::slope * shift + defaults::intercept});
  return scorer;
}

PoseScorers default_scorers() {
  PoseScorers scorers{.otherwise = shifted_cosine(std::ranges::min(defaults::shifts))};
  const std::array names = {"left90", "left45", "front", "right45", "right90"};
  for (int gallery = 0; gallery < std::ssize(names); ++gallery) {
    scorers.views.add({names[gallery], vision::Angles{(gallery - 2.0) * turn_step, 0}}, false);
    for (int probe = gallery; probe < std::ssize(names); ++probe) {
      const int turns = 3 * std::abs(gallery - 2) + std::abs(probe - 2);
      scorers.pairs.push_back({{gallery, probe}, shifted_cosine(defaults::shifts[turns])});
    }
  }
  return scorers;
}

}  // namespace

Bytes default_verifier_model(vision::NetworkFiles files) {
  const Options input = resolved_input({}, &vision::published_network(vision::default_recogniser));
  Json thresholds;
  for (const auto& [rate, cosine] : defaults::thresholds) {
    thresholds.push_back({rate, defaults::slope * cosine + defaults::intercept});
  }
  ByteWriter writer = begin_model({.method = "embedding",
                                   .options = input.with("thresholds", thresholds.dump()).dump(),
                                   .requested_options = "{}"});
  const VectorSource source({std::move(files), convention_of(input, {}), default_dimensions});
  write_vector_model(writer, source, default_scorers());
  return std::move(writer).seal();
}

}  // namespace face::methods
