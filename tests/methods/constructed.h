// Tiny training sets of known structure, and the textbook statistics to check a method against.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "support/random.h"
#include "training/recipe.h"

namespace face::methods::constructed {

inline constexpr int width = 12;
inline constexpr int height = 8;
inline constexpr int pixels = width * height;

Matrix random_matrix(Random& random, Index rows, Index columns);

// Three views, in each of which an image is a linear function of four numbers that make up an
// identity, plus `noise`. Subjects have up to two images in a view, and some have none.
class World {
 public:
  explicit World(double noise = 0.05, int subjects = 14);

  PairModel fit(const Recipe& recipe, ViewPair pair, std::string_view options = "{}") const;

  // Column i of each is the same person, who is not among the training subjects.
  const Matrix& strangers(int view) const { return strangers_[view]; }

  // The two images of each genuine pair, in the same column.
  struct Pairs {
    Matrix gallery;
    Matrix probe;
  };
  Pairs genuine(ViewPair pair) const;

  // A row for each gallery stranger and a column for each probe.
  Matrix scores(const PairModel& model, ViewPair pair) const;
  using Score = std::function<double(const Vector& gallery, const Vector& probe)>;
  Matrix scores(const Score& score, ViewPair pair) const;

  // The largest difference between a method's scores and `literal`'s, as a share of their spread.
  double disagreement(const Recipe& recipe, ViewPair pair, std::string_view options,
                      const Score& literal) const;

  // Whether every stranger's probe is closer to their own gallery image than to any other.
  bool identifies_everyone(const Recipe& recipe, ViewPair pair, std::string_view options) const;

  std::vector<View> views;

 private:
  std::vector<Matrix> strangers_;
};

Vector mean_of(const Matrix& samples);
Matrix centred(const Matrix& samples);
Matrix covariance(const Matrix& samples);
Matrix side_by_side(const Matrix& left, const Matrix& right);
Matrix stacked(const Matrix& top, const Matrix& bottom);
// `percent` of the total variance, on the diagonal.
Matrix noise(const Matrix& covariance, double percent);
Matrix leading_eigenvectors(const Matrix& symmetric, Index count);

// Lucey & Chen's Eq. 5 and 6, on centred pixels.
std::function<Vector(const Vector&)> regression(const Matrix& from, const Matrix& to, double alpha);

}  // namespace face::methods::constructed
