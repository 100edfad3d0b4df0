// Each of Lucey & Chen's other methods against its equations, written out on pixels.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "algebra/decompose.h"
#include "methods/lucey_chen/recipes.h"
#include "methods/statistics/patches.h"
#include "tests/methods/constructed.h"
#include "tests/testing.h"

namespace face::methods::constructed {
namespace {

constexpr double most_disagreement = 1e-4;

// Up to a constant that depends only on the number of dimensions.
auto log_gaussian(const Vector& mean, const Matrix& covariance) {
  return [mean, cholesky = Cholesky(covariance)](const Vector& x) {
    return -(cholesky.solve_lower(x - mean).squaredNorm() + cholesky.log_determinant()) / 2;
  };
}

// Eq. 15, for the features basis' x. Impostors are every pair's gallery with every pair's probe.
World::Score difference_ratio(const World::Pairs& pairs, const Matrix& basis, double beta) {
  const Matrix gallery = inner_products(basis, pairs.gallery);
  const Matrix probe = inner_products(basis, pairs.probe);
  const Matrix genuine = gallery - probe;
  Matrix impostor(basis.cols(), 0);
  for (const auto& other : probe.colwise()) {
    impostor = side_by_side(impostor, gallery.colwise() - other);
  }
  const Matrix widening = noise(covariance(impostor), beta);
  const auto same = log_gaussian(mean_of(genuine), covariance(genuine) + widening);
  const auto different = log_gaussian(mean_of(impostor), covariance(impostor) + widening);
  return [=](const Vector& g, const Vector& p) {
    const Vector difference = inner_products(basis, g - p);
    return same(difference) - different(difference);
  };
}

World::Score sum_of(const std::vector<World::Score>& parts) {
  return [=](const Vector& g, const Vector& p) {
    double sum = 0;
    for (const World::Score& part : parts) sum += part(g, p);
    return sum;
  };
}

// The DCT-II basis image of frequency (u, v) on one patch, and zero elsewhere.
Vector cosine_image(const Patch& patch, int size, int u, int v) {
  Vector image = Vector::Zero(pixels);
  for (int y = 0; y < size; ++y) {
    for (int x = 0; x < size; ++x) {
      image[patch[y * size + x]] = std::cos(std::numbers::pi * (2 * x + 1) * u / (2 * size)) *
                                   std::cos(std::numbers::pi * (2 * y + 1) * v / (2 * size));
    }
  }
  return image.normalized();
}

class LuceyChen : public ::testing::TestWithParam<ViewPair> {
 protected:
  World world;
  ViewPair pair = GetParam();
  World::Pairs pairs = world.genuine(pair);
  Matrix galleries = world.views[pair.gallery].images();
  Matrix probes = world.views[pair.probe].images();

  World::Score literal_coefficient(double alpha, double beta) const {
    const auto to_gallery = regression(pairs.probe, pairs.gallery, alpha);
    const auto to_probe = regression(pairs.gallery, pairs.probe, alpha);
    const Matrix both = stacked(pairs.gallery, pairs.probe);
    const Eigensystem pca = eigensystem(covariance(both));
    const Eigen::ArrayXd d = pca.values.head(pca.rank());
    const Matrix eq9 =
        pca.vectors.leftCols(d.size()) * Vector(d / (d + beta / 100 * d.sum())).asDiagonal();
    return [=](const Vector& g, const Vector& p) {
      return -(inner_products(eq9, stacked(g, to_probe(g)) - mean_of(both)) -
               inner_products(eq9, stacked(to_gallery(p), p) - mean_of(both)))
                  .squaredNorm();
    };
  }

  World::Score literal_dct(int size, Index count) const {
    const auto energy = [&](const Vector& image) {
      return covariance(inner_products(image, galleries))(0) +
             covariance(inner_products(image, probes))(0);
    };
    std::vector<World::Score> ratios;
    for (const Patch& patch : patch_grid(width, height, size, size)) {
      std::map<double, Vector, std::greater<>> by_energy;
      for (int k = 0; k < size * size; ++k) {
        const Vector image = cosine_image(patch, size, k % size, k / size);
        by_energy[energy(image)] = image;
      }
      Matrix basis(pixels, 0);
      for (const auto& entry : by_energy) basis = side_by_side(basis, entry.second);
      ratios.push_back(difference_ratio(pairs, basis.leftCols(count), 1));
    }
    return sum_of(ratios);
  }

  World::Score literal_ssd(const Patch& patch) const {
    const auto ssd = [patch](const Vector& g, const Vector& p) -> Matrix {
      return Matrix::Constant(1, 1, (g(patch) - p(patch)).squaredNorm());
    };
    Matrix genuine(1, 0);
    Matrix impostor(1, 0);
    for (Index g = 0; g < galleries.cols(); ++g) {
      for (Index p = 0; p < probes.cols(); ++p) {
        const Label& first = world.views[pair.gallery].labels[g];
        const Label& second = world.views[pair.probe].labels[p];
        if (first.photo == second.photo) continue;
        Matrix& kind = first.subject == second.subject ? genuine : impostor;
        kind = side_by_side(kind, ssd(galleries.col(g), probes.col(p)));
      }
    }
    const Matrix widening = noise(covariance(impostor), 1);
    const auto same = log_gaussian(mean_of(genuine), covariance(genuine) + widening);
    const auto different = log_gaussian(mean_of(impostor), covariance(impostor) + widening);
    return [=](const Vector& g, const Vector& p) { return same(ssd(g, p)) - different(ssd(g, p)); };
  }
};

INSTANTIATE_TEST_SUITE_P(Views, LuceyChen,
                         ::testing::Values(ViewPair{0, 1}, ViewPair{2, 0}, ViewPair{1, 1}));

TEST_P(LuceyChen, TransformedIsTheDistanceToTheSynthesisedImage) {
  const auto to_gallery = regression(pairs.probe, pairs.gallery, 2);
  const auto eq7 = [&](const Vector& g, const Vector& p) {
    return -(g - to_gallery(p)).squaredNorm();
  };
  EXPECT_LT(world.disagreement(transformed(), pair, R"({"alpha": 2})", eq7), most_disagreement);
}

TEST_P(LuceyChen, CoefficientIsTheDistanceBetweenJointCoefficients) {
  EXPECT_LT(world.disagreement(coefficient(), pair, R"({"alpha": 2, "beta": 5})",
                               literal_coefficient(2, 5)),
            most_disagreement);
  EXPECT_LT(world.disagreement(coefficient(), pair, R"({"alpha": 0, "beta": 0})",
                               literal_coefficient(1e-6, 0)),
            most_disagreement);
}

TEST_P(LuceyChen, JointIsARatioOfGaussiansOverBothImages) {
  const Matrix both = stacked(pairs.gallery, pairs.probe);
  Matrix genuine = covariance(both);
  genuine.topLeftCorner(pixels, pixels) += noise(covariance(pairs.gallery), 2);
  genuine.bottomRightCorner(pixels, pixels) += noise(covariance(pairs.probe), 2);
  Matrix impostor = genuine;
  impostor.topRightCorner(pixels, pixels).setZero();
  impostor.bottomLeftCorner(pixels, pixels).setZero();
  const auto same = log_gaussian(mean_of(both), genuine);
  const auto different = log_gaussian(mean_of(both), impostor);
  const auto eq3 = [&](const Vector& g, const Vector& p) {
    return same(stacked(g, p)) - different(stacked(g, p));
  };
  EXPECT_LT(world.disagreement(joint(), pair, R"({"beta": 2})", eq3), most_disagreement);
}

TEST_P(LuceyChen, DifferentialIsARatioOfGaussiansOverTheDifference) {
  const Matrix modes = leading_eigenvectors(covariance(galleries) + covariance(probes), 9);
  EXPECT_LT(world.disagreement(differential(), pair, R"({"beta": 2, "rank": 9})",
                               difference_ratio(pairs, modes, 2)),
            most_disagreement);
}

TEST_P(LuceyChen, DifferentialPatchCombinesPatchSizesByEachRule) {
  const World::Score small = literal_dct(4, 7);
  const World::Score large = literal_dct(8, 7);
  const auto posterior = [](double ratio) { return 1 / (1 + std::exp(-ratio)); };
  const std::map<std::string, std::function<double(double, double)>> rules{
      {"product", std::plus<>()},
      {"min", [](double a, double b) { return std::min(a, b); }},
      {"max", [](double a, double b) { return std::max(a, b); }},
      {"sum", [&](double a, double b) {
         return std::log((posterior(a) + posterior(b)) / (posterior(-a) + posterior(-b)));
       }}};
  for (const auto& rule : rules) {
    const auto options = R"({"patch_sizes": [4, 8], "rank": 7, "rule": ")" + rule.first + "\"}";
    const auto combined = [&](const Vector& g, const Vector& p) {
      return rule.second(small(g, p), large(g, p));
    };
    EXPECT_LT(world.disagreement(differential_patch(), pair, options, combined), most_disagreement)
        << rule.first;
  }
}

TEST_P(LuceyChen, SsdFormIsARatioOfGaussiansOverEachPatchsDistance) {
  std::vector<World::Score> ratios;
  for (const Patch& patch : patch_grid(width, height, 4, 4)) ratios.push_back(literal_ssd(patch));
  EXPECT_LT(world.disagreement(differential_patch(), pair, R"({"patch_sizes": 4, "form": "ssd"})",
                               sum_of(ratios)),
            most_disagreement);
}

TEST(LinearWorld, RegressionSynthesisesTheOtherViewOfAStranger) {
  const World world(0);
  for (const Recipe& recipe : {transformed(), coefficient()}) {
    const PairModel model = world.fit(recipe, {0, 2}, R"({"alpha": 0})");
    EXPECT_TRUE(
        model.probe_as_gallery.apply(world.strangers(2)).isApprox(world.strangers(0), 1e-5));
    EXPECT_TRUE(
        model.gallery_as_probe.apply(world.strangers(0)).isApprox(world.strangers(2), 1e-5));
  }
}

TEST(LinearWorld, LuceyChensMethodsIdentifyEveryStranger) {
  const World world(0.001);
  for (const Recipe& recipe : {transformed(), coefficient(), joint(), differential()}) {
    EXPECT_TRUE(world.identifies_everyone(recipe, {0, 2}, R"({"beta": 0.01})")) << recipe.name;
  }
  EXPECT_TRUE(world.identifies_everyone(differential_patch(), {0, 2},
                                        R"({"patch_sizes": 4, "beta": 0.01})"));
  // Without a model of the change of view, distances mean something only within one.
  EXPECT_TRUE(world.identifies_everyone(differential_patch(), {1, 1},
                                        R"({"patch_sizes": 4, "form": "ssd"})"));
}

TEST(DifferentialPatch, SkipsBlankPatchesAndRefusesBlankImages) {
  for (const std::string form : {"dct", "ssd"}) {
    const std::string options = R"({"patch_sizes": 4, "form": ")" + form + "\"}";
    World world;
    const auto blank_top = [&](int rows) {
      for (View& view : world.views) {
        auto store = std::make_shared<Eigen::MatrixXf>(*view.store);
        store->topRows(rows * width).setConstant(0.3F);
        view.store = store;
      }
    };
    blank_top(4);
    EXPECT_EQ(world.fit(differential_patch(), {0, 1}, options).experts.at(0).size(), 3);
    blank_top(height);
    const auto fit = [&] { world.fit(differential_patch(), {0, 1}, options); };
    EXPECT_THAT(fit, testing::fails_with("no 4 x 4 patch varies"));
  }
}

}  // namespace
}  // namespace face::methods::constructed
