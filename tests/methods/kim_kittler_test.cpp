// Each of Kim & Kittler's methods against its equations, written out on pixels.
#include <cmath>

#include "algebra/decompose.h"
#include "methods/kim_kittler/look_up_table.h"
#include "methods/kim_kittler/recipes.h"
#include "tests/methods/constructed.h"
#include "tests/testing.h"
#include "vision/render/head.h"

namespace face::methods::constructed {
namespace {

constexpr double tolerance = 1e-4;
constexpr int dimensions = 3;
constexpr double beta = 2;

using Map = std::function<Vector(const Vector&)>;

Vector unchanged(const Vector& image) { return image; }

class KimKittler : public ::testing::Test {
 protected:
  World world;
  Matrix samples;
  std::vector<int> subjects;

  void learn_from(int view, const Map& map) {
    const Matrix images = world.views[view].images();
    for (Index i = 0; i < images.cols(); ++i) {
      const Vector sample = map(images.col(i));
      samples = subjects.empty() ? Matrix(sample) : side_by_side(samples, sample);
      subjects.push_back(world.views[view].labels[i].subject);
    }
  }

  // Multiplying the samples by this replaces each by its subject's mean.
  Matrix subject_averaging() const {
    return Matrix::NullaryExpr(samples.cols(), samples.cols(), [&](Index i, Index j) {
      return subjects[i] == subjects[j] ? 1.0 / std::ranges::count(subjects, subjects[i]) : 0.0;
    });
  }

  // The leading solutions of between w = ratio (within + widening) w, by symmetric whitening.
  Matrix discriminants(const Matrix& widening) const {
    const Matrix means = product(samples, subject_averaging());
    const Eigensystem within = eigensystem(covariance(samples - means) + widening);
    const Matrix whitening =
        within.vectors.leftCols(within.rank()) *
        within.values.head(within.rank()).cwiseSqrt().cwiseInverse().asDiagonal();
    return product(whitening,
                   leading_eigenvectors(covariance(inner_products(whitening, means)), dimensions));
  }

  Matrix discriminants() const { return discriminants(noise(covariance(samples), beta)); }

  // `options` are those beyond `beta` and `dimensions`.
  double disagreement(const Recipe& recipe, ViewPair pair, const std::string& options,
                      const Matrix& directions, const Map& gallery, const Map& probe) const {
    return world.disagreement(
        recipe, pair,
        fmt::format(R"({{{} "beta": {}, "dimensions": {}}})", options, beta, dimensions),
        [&](const Vector& g, const Vector& p) {
          return -inner_products(directions, gallery(g) - probe(p)).squaredNorm();
        });
  }

  Matrix all_images() const {
    return side_by_side(side_by_side(world.views[0].images(), world.views[1].images()),
                        world.views[2].images());
  }
};

TEST_F(KimKittler, PcaLdaIsFisherfacesOverAllViews) {
  const Matrix eigenfaces = leading_eigenvectors(covariance(all_images()), 20);
  const Map features = [&](const Vector& image) { return inner_products(eigenfaces, image); };
  for (const int view : {0, 1, 2}) learn_from(view, features);
  EXPECT_LT(disagreement(pca_lda(), {0, 2}, R"("rank": 20,)", discriminants(), features, features),
            tolerance);
}

TEST_F(KimKittler, PcaLmLdaMapsTheRotatedFaceToTheFrontOnEitherSide) {
  const World::Pairs pairs = world.genuine({0, 2});
  const Map to_front = regression(pairs.probe, pairs.gallery, 1);
  learn_from(0, unchanged);
  learn_from(2, to_front);
  const std::string alpha = R"("alpha": 1,)";
  EXPECT_LT(disagreement(pca_lm_lda(), {0, 2}, alpha, discriminants(), unchanged, to_front),
            tolerance);
  EXPECT_LT(disagreement(pca_lm_lda(), {2, 0}, alpha, discriminants(), to_front, unchanged),
            tolerance);
}

TEST_F(KimKittler, PcaLmLdaMapsNothingWithinOneView) {
  learn_from(1, unchanged);
  EXPECT_LT(disagreement(pca_lm_lda(), {1, 1}, "", discriminants(), unchanged, unchanged),
            tolerance);
}

TEST_F(KimKittler, LldaChoosesEveryViewsProjectionTogether) {
  const auto in_block = [&](int view) -> Map {
    return [view, mean = mean_of(world.views[view].images())](const Vector& image) {
      Vector all = Vector::Zero(3 * pixels);
      all.segment(view * pixels, pixels) = image - mean;
      return all;
    };
  };
  for (const int view : {0, 1, 2}) learn_from(view, in_block(view));
  EXPECT_LT(disagreement(llda(), {2, 1}, "", discriminants(), in_block(2), in_block(1)), tolerance);
}

// A direction is a sum of mapped training images with weights a, and its squared length is a' K a.
TEST_F(KimKittler, GdaSolvesTheKernelEigenproblem) {
  const Matrix images = all_images();
  const double width = 0.5 * 2 * covariance(images).trace();
  const Map kernel = [&](const Vector& image) -> Vector {
    return (-(images.colwise() - image).colwise().squaredNorm() / width).array().exp();
  };
  for (const int view : {0, 1, 2}) learn_from(view, kernel);
  const double total_variance = samples.diagonal().mean() - samples.mean();
  const Matrix weights = discriminants(beta / 100 * total_variance * samples);
  EXPECT_LT(disagreement(gda(), {0, 1}, R"("width": 0.5,)", weights, kernel, kernel), tolerance);
}

TEST_F(KimKittler, Lut3dComparesVirtualAndRealFacesInTheRotatedView) {
  Job job;
  const LookUpTable table =
      make_look_up_table(std::vector{vision::build_head()}, world.views[0], world.views[2], job);
  ASSERT_LT(table.covered.mean(), 1);
  const Map turned = [&](const Vector& image) {
    return table.apply(Encoder::input(pixels)).apply(image);
  };
  const Map masked = [&](const Vector& image) -> Vector {
    return image.cwiseProduct(table.covered);
  };
  learn_from(0, turned);
  learn_from(2, masked);
  EXPECT_LT(disagreement(lut3d(), {0, 2}, "", discriminants(), turned, masked), tolerance);
  EXPECT_LT(disagreement(lut3d(), {2, 0}, "", discriminants(), masked, turned), tolerance);
}

TEST(LinearWorld, KimKittlersMethodsIdentifyEveryStranger) {
  const World world(0.001, 40);
  for (const Recipe& recipe : {pca_lda(), pca_lm_lda(), llda(), gda(), lut3d()}) {
    EXPECT_TRUE(world.identifies_everyone(recipe, {0, 2}, R"({"dimensions": 4, "beta": 0.001})"))
        << recipe.name;
  }
  EXPECT_TRUE(world.identifies_everyone(gda(), {0, 2},
                                        R"({"dimensions": 4, "beta": 0.001, "centres": 60})"));
}

}  // namespace
}  // namespace face::methods::constructed
