#include "model/reference_rule.h"

#include <algorithm>

#include <Eigen/Core>

namespace face::methods {
namespace {

constexpr BlobFormat rule_format{"FREF", 1, "rule for references"};
constexpr size_t appearance_length = vision::Quality::appearance_length;

}  // namespace

ReferenceRule ReferenceRule::parse(ByteView blob) {
  if (blob.empty()) return {};
  ByteReader reader(blob, rule_format);
  ReferenceRule rule{reader.value<uint32_t>(), reader.array<float>(), reader.array<float>()};
  reader.require(rule.whitening.size() == appearance_length * (appearance_length + 1) / 2 &&
                     !rule.means.empty() && rule.means.size() % appearance_length == 0,
                 "its arrays have the wrong lengths");
  reader.require_end();
  return rule;
}

Bytes ReferenceRule::serialise() const {
  ByteWriter writer(rule_format);
  writer.value(waived);
  writer.array(whitening);
  writer.array(means);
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

std::optional<double> ReferenceRule::novelty(const vision::Quality& quality) const {
  if (means.empty()) return std::nullopt;
  constexpr auto length = static_cast<Eigen::Index>(appearance_length);
  const Eigen::VectorXf appearance = Eigen::VectorXf::Map(quality.appearance(), length);
  Eigen::VectorXf whitened(length);
  for (Eigen::Index row = 0; row < length; ++row) {
    whitened[row] = Eigen::VectorXf::Map(&whitening[row * (row + 1) / 2], row + 1)
                        .dot(appearance.head(row + 1));
  }
  const auto views = Eigen::MatrixXf::Map(means.data(), length, std::ssize(means) / length);
  return (views.colwise() - whitened).colwise().squaredNorm().minCoeff() / length;
}

std::string_view ReferenceRule::flaw(const vision::Quality& quality) const {
  for (size_t i = 0; i < vision::quality_limits.size(); ++i) {
    const vision::QualityLimit& limit = vision::quality_limits[i];
    if (((waived >> i) & 1) == 0 && !limit.allows(quality[i])) return limit.flaw;
  }
  return novelty(quality).value_or(0) <= 1 ? ""
                                           : "is unlike the photos that this model learnt from";
}

}  // namespace face::methods
