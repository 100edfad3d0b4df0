// Principal component analysis.
#pragma once

#include <cstdint>

#include "algebra/matrix.h"

namespace face::methods {

struct Pca {
  Vector mean;
  Matrix basis;               // dimensions x rank, orthonormal columns
  Vector variances;           // along each column of the basis: positive, largest first
  double total_variance = 0;  // of the samples, including what the basis leaves out
  Matrix coordinates;         // rank x samples: basis' (sample - mean)

  Index rank() const { return basis.cols(); }
};

// At most `max_rank` components: fewer if the samples span fewer, and none if they are all alike.
// Variances divide by the number of samples. Where both the samples and the dimensions far
// outnumber `max_rank`, the basis is found by seeded subspace iteration, in time linear in each.
Pca fit_pca(Matrix samples, Index max_rank, uint64_t seed = 0, Job* job = nullptr);

}  // namespace face::methods
