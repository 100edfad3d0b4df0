#include "model/reference_rule.h"

#include <algorithm>

#include <Eigen/Core>

namespace face::methods {
namespace {

constexpr BlobFormat rule_format{"FREF", 2, "rule for references"};
constexpr size_t appearance_length = vision::Quality::appearance_length;

}  // namespace

ReferenceRule ReferenceRule::parse(ByteView blob) {
  if (blob.empty()) return {};
  ByteReader reader(blob, rule_format);
  ReferenceRule rule{reader.value<uint32_t>(), reader.array<float>(), reader.array<float>()};
  if (reader.version() > 1) rule.changes = reader.array<float>();
  reader.require(rule.whitening.size() == appearance_length * (appearance_length + 1) / 2 &&
                     !rule.means.empty() && rule.means.size() % appearance_length == 0 &&
                     (rule.changes.empty() ||
                      rule.changes.size() == rule.means.size() * vision::photo_changes.size()),
                 "its arrays have the wrong lengths");
  reader.require_end();
  return rule;
}

Bytes ReferenceRule::serialise() const {
  ByteWriter writer(rule_format);
  writer.value(waived);
  writer.array(whitening);
  writer.array(means);
  writer.array(changes);
  return std::move(writer).seal();
}

void ReferenceRule::waive_common_failures(std::span<const vision::Quality> training_photos) {
  for (size_t i = 0; i < vision::quality_limits.size(); ++i) {
    const auto failures =
        std::ranges::count_if(training_photos, [&](const vision::Quality& quality) {
          return !vision::quality_limits[i].allows(quality[i]);
        });
    if (10 * failures > std::ssize(training_photos)) waived |= 1U << i;
  }
}

ReferenceRule::Departure ReferenceRule::departure(const vision::Quality& quality) const {
  constexpr auto length = static_cast<Eigen::Index>(appearance_length);
  const Eigen::VectorXf appearance = Eigen::VectorXf::Map(quality.appearance(), length);
  Eigen::VectorXf whitened(length);
  for (Eigen::Index row = 0; row < length; ++row) {
    whitened[row] = Eigen::VectorXf::Map(&whitening[row * (row + 1) / 2], row + 1)
                        .dot(appearance.head(row + 1));
  }
  const auto views = Eigen::MatrixXf::Map(means.data(), length, std::ssize(means) / length);
  Eigen::Index view = 0;
  Departure found{(views.colwise() - whitened).colwise().squaredNorm().minCoeff(&view) / length};
  for (size_t i = 0; i < found.along.size() && !changes.empty(); ++i) {
    const float* direction = &changes[(view * found.along.size() + i) * length];
    found.along[i] = Eigen::VectorXf::Map(direction, length).dot(whitened - views.col(view));
  }
  return found;
}

ReferenceRule::Verdict ReferenceRule::judge(const vision::Quality& quality) const {
  Verdict verdict;
  const auto consider = [&](double novelty, std::string_view flaw) {
    if (verdict.novelty && novelty <= *verdict.novelty) return;
    verdict = {novelty <= 1 ? "" : flaw, novelty};
  };
  if (!means.empty()) {
    const Departure found = departure(quality);
    consider(found.distance, "is unlike the photos that this model learnt from");
    // Much else resembles these changes, so they name the cause only of an otherwise usual photo.
    const bool is_usual = verdict.flaw.empty();
    for (size_t i = 0; i < found.along.size() && is_usual; ++i) {
      consider(found.along[i] * found.along[i], vision::photo_changes[i].flaw);
    }
  }
  for (size_t i = 0; i < vision::quality_limits.size(); ++i) {
    const vision::QualityLimit& limit = vision::quality_limits[i];
    if (((waived >> i) & 1) == 0 && !limit.allows(quality[i])) return {limit.flaw, verdict.novelty};
  }
  return verdict;
}

}  // namespace face::methods
