// A few faces of one view that are encoded together. Each crop is then cut once, and each step that
// several pairs of views share, such as a view's PCA, is run once.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "model/source.h"
#include "model/step.h"

namespace face::methods {

class FaceBatch {
 public:
  // At least one. They must outlive the batch.
  explicit FaceBatch(std::vector<const Image*> images) : images_(std::move(images)) {}

  // A column for each face.
  Eigen::MatrixXf columns(const std::function<std::vector<float>(const Image&)>& numbers_of) const;

  // On the features that the source gives for one side of a pair.
  EncoderRun& run(const Source& source, ViewPair pair, Side side);

 private:
  std::vector<const Image*> images_;
  std::map<std::pair<const Source*, int>, EncoderRun> runs_;
};

}  // namespace face::methods
