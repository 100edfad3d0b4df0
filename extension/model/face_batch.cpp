#include "model/face_batch.h"

namespace face::methods {

Eigen::MatrixXf FaceBatch::columns(
    const std::function<std::vector<float>(const Image&)>& numbers_of) const {
  Eigen::MatrixXf all;
  for (Index i = 0; i < std::ssize(images_); ++i) {
    const std::vector<float> numbers = numbers_of(*images_[i]);
    if (i == 0) all.resize(std::ssize(numbers), std::ssize(images_));
    all.col(i) = Eigen::VectorXf::Map(numbers.data(), all.rows());
  }
  return all;
}

EncoderRun& FaceBatch::run(const Source& source, ViewPair pair, Side side) {
  const std::pair key(&source, source.variant(pair, side));
  const auto known = runs_.find(key);
  if (known != runs_.end()) return known->second;
  return runs_.emplace(key, source.features(*this, pair, side)).first->second;
}

}  // namespace face::methods
