// Whether a learnt model surely beats cosine in one pair of poses, on held-out subjects.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "training/calibration.h"

namespace face::methods {

double equal_error_rate(std::span<const Trial> trials);

// Models are judged by their errors. A good network makes too few on some dozens of subjects to
// tell two models apart, and they are then judged by how near their genuine trials come to one.
class Contest {
 public:
  struct Challenger {
    double shrinkage = 0;
    std::vector<Trial> trials;  // the same as cosine's, unless some fold could not be trained
  };

  // The trials must have both classes, and last until winner() has returned.
  explicit Contest(std::span<const Trial> cosine);

  // Where cosine makes no error at all, only a model close to it is worth trying.
  bool admits(double shrinkage) const { return cosine_eer_ > 0 || shrinkage >= 0.9; }
  void enter(Challenger challenger);

  // The best challenger, or null if cosine stands.
  const Challenger* winner() const;

 private:
  std::span<const Trial> cosine_;
  double cosine_eer_;
  bool errors_are_few_;
  Challenger best_;
  double lowest_cost_ = HUGE_VAL;
};

}  // namespace face::methods
