// The pose-pair model over vectors, against the Gaussian that it stands for.
#include <Eigen/Cholesky>

#include "methods/embedding/pose_space.h"
#include "model/scorer.h"
#include "tests/methods/constructed.h"
#include "tests/testing.h"

namespace face::methods {
namespace {

using constructed::covariance;
using constructed::random_matrix;
using constructed::stacked;

constexpr Index dimensions = 6;

class TwoPoses : public ::testing::Test {
 protected:
  // Column i of both views is subject i.
  void photograph(Index subjects) {
    const Matrix identities = random_matrix(random_, dimensions, subjects);
    for (int pose = 0; pose < 2; ++pose) {
      const Matrix vectors =
          (identities + 0.5 * random_matrix(random_, dimensions, subjects)).array() + pose;
      View& view = views_.emplace_back();
      view.store = std::make_shared<Eigen::MatrixXf>(vectors.colwise().normalized().cast<float>());
      for (int i = 0; i < subjects; ++i) {
        view.labels.push_back({i, i, 2 * i + pose});
        view.columns.push_back(i);
      }
    }
  }

  Matrix centred(int pose, const Matrix& vectors) const {
    return (vectors.colwise() - constructed::mean_of(views_[pose].images())).colwise().normalized();
  }

  // Of new pairs, about their mean: the model leaves out a constant.
  Vector scores(Index rank, double shrinkage) {
    const PoseSpace space(views_, rank, 0, job_);
    const Scorer scorer(space.fit({0, 1}, shrinkage));
    const Eigen::MatrixXf left = scorer.templates(gallery_.cast<float>(), Side::gallery);
    const Eigen::MatrixXf right = scorer.templates(probes_.cast<float>(), Side::probe);
    const Vector all = left.cwiseProduct(right).colwise().sum().cast<double>();
    return all.array() - all.mean();
  }

  Random random_{1};
  Job job_;
  std::vector<View> views_;
  Matrix gallery_ = random_matrix(random_, dimensions, 10).colwise().normalized();
  Matrix probes_ = random_matrix(random_, dimensions, 10).colwise().normalized();
};

TEST_F(TwoPoses, ScoreIsTheLikelihoodRatioOfTheShrunkGaussian) {
  photograph(40);
  constexpr double shrinkage = 0.3;
  const Matrix x = centred(0, views_[0].images());
  const Matrix y = centred(1, views_[1].images());
  Matrix prior = Matrix::Identity(2 * dimensions, 2 * dimensions);
  for (const Index diagonal : {dimensions, -dimensions}) {
    prior.diagonal(diagonal).setConstant(x.cwiseProduct(y).colwise().sum().mean());
  }
  const Matrix genuine =
      (1 - shrinkage) * covariance(stacked(x, y)) + shrinkage / dimensions * prior;
  Matrix impostor = genuine;
  impostor.topRightCorner(dimensions, dimensions).setZero();
  impostor.bottomLeftCorner(dimensions, dimensions).setZero();

  const Matrix pairs = stacked(centred(0, gallery_), centred(1, probes_));
  const Matrix solved = impostor.llt().solve(pairs) - genuine.llt().solve(pairs);
  const Vector literal = pairs.cwiseProduct(solved).colwise().sum() / 2;
  EXPECT_LT(
      (scores(dimensions, shrinkage).array() - (literal.array() - literal.mean())).abs().maxCoeff(),
      1e-3);
}

TEST_F(TwoPoses, FullShrinkageIsTheCentredCosineAtAnyRank) {
  photograph(20);
  Vector cosines = centred(0, gallery_).cwiseProduct(centred(1, probes_)).colwise().sum();
  cosines.array() -= cosines.mean();
  for (const Index rank : {Index{2}, dimensions}) {
    EXPECT_NEAR(scores(rank, 1).normalized().dot(cosines.normalized()), 1, 1e-6);
  }
}

}  // namespace
}  // namespace face::methods
