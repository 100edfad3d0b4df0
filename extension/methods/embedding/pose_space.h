// The pose-pair model over a network's vectors: Lucey & Chen's viewpoint-joint Gaussian, shrunk
// towards the model under which cosine is the best score.
//
// Each view's mean is removed and the length restored to 1. Covariances are learnt within the
// leading principal components of all views together; across the rest they are isotropic, so that
// what the training subjects do not span still counts, as it does for cosine.
#pragma once

#include <span>
#include <vector>

#include "training/training_set.h"

namespace face::methods {

// The inner product of two unit vectors.
PairModel cosine_model(Index dimensions);

class PoseSpace {
 public:
  // `views` hold unit vectors; none is empty. They must outlive this object.
  PoseSpace(std::span<const View> views, Index rank, uint64_t seed, Job& job);

  // `shrinkage` is from above 0, which trusts the training pairs, to 1, which is
  // the cosine of the centred vectors.
  PairModel fit(ViewPair pair, double shrinkage) const;

 private:
  struct Space {
    Encoder centred;
    Encoder coordinates;  // of `centred`, in the principal components
    Matrix centred_images;
    Matrix image_coordinates;
  };

  std::span<const View> views_;
  std::vector<Space> spaces_;  // of each view
  Encoder from_coordinates_;
};

}  // namespace face::methods
