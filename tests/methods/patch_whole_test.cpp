// Patch-whole's templates against the literal sum of its log-likelihood ratios, patch by patch,
// with a regression fitted afresh for every subject that is left out.
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "algebra/decompose.h"
#include "algebra/pca.h"
#include "methods/statistics/patches.h"
#include "tests/methods/constructed.h"
#include "tests/methods/portraits.h"
#include "tests/testing.h"
#include "training/corpus.h"

namespace face::methods {
namespace {

using constructed::mean_of;
using portraits::portrait;

constexpr double alpha = 1;
constexpr double beta = 0.5;
constexpr int rank = 9;
constexpr int strangers = 4;
constexpr std::array patch_sizes = {24, 40};

// Uneven: one subject lacks each pose, and some have a second image in one or both.
std::vector<Image> training_set() {
  std::vector<Image> samples = portraits::population(7, {0, 30});
  samples.insert(samples.end(), {portrait(7, 0), portrait(8, 30), portrait(0, 0, 1),
                                 portrait(1, 30, 1), portrait(2, 0, 1), portrait(2, 30, 1)});
  return samples;
}

struct Coefficients {
  Matrix training;
  Matrix strangers;
  double variance = 0;
};

Coefficients coefficients(const Matrix& training, const Matrix& unseen, Index count, bool energy) {
  const Pca pca = fit_pca(training, count);
  const auto describe = [&](const Matrix& images) {
    Matrix numbers = inner_products(pca.basis, images.colwise() - pca.mean);
    if (!energy) return numbers;
    for (Index i = 0; i < numbers.rows(); ++i) {
      numbers.row(i) *= pca.variances[i] / (pca.variances[i] + beta / 100 * pca.total_variance);
    }
    return Matrix(numbers.colwise().normalized());
  };
  const Matrix own = describe(training);
  return {own, describe(unseen),
          energy ? constructed::covariance(own).trace() : pca.total_variance};
}

std::function<Vector(const Vector&)> ridge(const Matrix& from, const Matrix& to, double penalty) {
  const Matrix inputs = constructed::centred(from);
  const Matrix weights = product(outer_products(to, inputs),
                                 Cholesky(add_to_diagonal(scatter(inputs), penalty)).inverse());
  return
      [=](const Vector& x) -> Vector { return mean_of(to) + product(weights, x - mean_of(from)); };
}

double log_density(const Vector& deviation, const Cholesky& covariance) {
  return -(covariance.solve_lower(deviation).squaredNorm() + covariance.log_determinant()) / 2;
}

struct Images {
  const View& training;
  Matrix strangers;
};

// A row for each stranger's patch and a column for each stranger's whole.
Matrix patch_ratios(const Coefficients& patch, const View& patch_view, const Coefficients& whole,
                    const View& whole_view) {
  const GenuinePairs pairs = genuine_pairs(patch_view, whole_view);
  const Matrix targets = patch.training(Eigen::all, pairs.gallery);
  const Matrix inputs = whole.training(Eigen::all, pairs.probe);
  const auto count = static_cast<double>(pairs.size());
  const double penalty = count * beta / 100 * whole.variance;
  const auto subject = [&](int pair) { return whole_view.labels[pairs.probe[pair]].subject; };

  Matrix errors = targets;
  for (int pair = 0; pair < pairs.size(); ++pair) {
    std::vector<int> others;
    for (int other = 0; other < pairs.size(); ++other) {
      if (subject(other) != subject(pair)) others.push_back(other);
    }
    errors.col(pair) -=
        ridge(inputs(Eigen::all, others), targets(Eigen::all, others), penalty)(inputs.col(pair));
  }
  const double noise = alpha / 100 * patch.variance;
  const Cholesky genuine(add_to_diagonal(scatter(errors) / count, noise));
  const Cholesky impostor(add_to_diagonal(constructed::covariance(patch.training), noise));

  const auto predict = ridge(inputs, targets, penalty);
  return Matrix::NullaryExpr(strangers, strangers, [&](Index i, Index j) {
    return log_density(patch.strangers.col(i) - predict(whole.strangers.col(j)), genuine) -
           log_density(patch.strangers.col(i) - mean_of(patch.training), impostor);
  });
}

Matrix sum_over_patches(const Images& cut, const Images& other, int size, bool energy) {
  const Coefficients whole = coefficients(other.training.images(), other.strangers, rank, energy);
  Matrix sum = Matrix::Zero(strangers, strangers);
  for (const Patch& pixels : patch_grid(64, 74, size, size)) {
    const Coefficients patch =
        coefficients(cut.training.images(pixels), cut.strangers(pixels, Eigen::all), 40, energy);
    sum += patch_ratios(patch, cut.training, whole, other.training);
  }
  return sum;
}

Matrix by_rule(std::string_view rule, const Eigen::ArrayXXd& a, const Eigen::ArrayXXd& b) {
  if (rule == "min") return a.min(b);
  if (rule == "max") return a.max(b);
  if (rule == "product") return a + b;
  return a.binaryExpr(b, [](long double x, long double y) {
    const auto posterior = [](long double odds) { return 1 / (1 + std::exp(-odds)); };
    return static_cast<double>(
        std::log((posterior(x) + posterior(y)) / (posterior(-x) + posterior(-y))));
  });
}

double deviation(const Matrix& scores) {
  return std::sqrt((scores.array() - scores.mean()).square().mean());
}

// energy, contrast, mirror, shift, and the probe's yaw
class PatchWhole : public ::testing::TestWithParam<std::tuple<bool, bool, bool, bool, int>> {
 protected:
  void SetUp() override {
    const Recipe recipe;
    const Population population = gather_population(samples_);
    const PlannedPair pair{{0, probe_yaw_ == 0 ? 0 : 1}, probe_yaw_ == 0};
    const Corpus corpus(recipe, population, {&pair, 1}, crops_, job_);
    const Images gallery = images(corpus, Side::gallery);
    const Images probe = images(corpus, Side::probe);
    for (const int size : patch_sizes) {
      const Matrix forward = sum_over_patches(gallery, probe, size, energy_);
      const Matrix backward = sum_over_patches(probe, gallery, size, energy_).transpose();
      literal_["forward"].push_back(forward);
      literal_["backward"].push_back(backward);
      literal_["symmetric"].emplace_back(forward + backward);
    }
  }

  Matrix literal(const std::string& direction, std::string_view rule) const {
    return by_rule(rule, literal_.at(direction)[0], literal_.at(direction)[1]);
  }

  Matrix compiled(const std::string& direction, std::string_view rule, bool calibrate) const {
    const std::string options = fmt::format(
        R"({{"alpha": {}, "beta": {}, "rank": {}, "patch_sizes": [{}, {}], "energy": {},
             "contrast": {}, "mirror": {}, "shift": {}, "direction": "{}", "rule": "{}",
             "calibrate": {}, "cohort": false, "same_view_difference": false,
             "pairs": [["front", "{}"]]}})",
        alpha, beta, rank, patch_sizes[0], patch_sizes[1], energy_, crops_.contrast, crops_.mirror,
        crops_.shift, direction, rule, calibrate, stranger(0, Side::probe).pose.name);
    const auto verifier = portraits::load(portraits::train("patch_whole", samples_, options));
    return Matrix::NullaryExpr(strangers, strangers, [&](Index i, Index j) {
      return portraits::score(*verifier, stranger(i, Side::gallery), stranger(j, Side::probe));
    });
  }

 private:
  Image stranger(Index i, Side side) const {
    const int person = 900 + static_cast<int>(i);
    return side == Side::gallery ? portrait(person, 0, 0) : portrait(person, probe_yaw_, 1);
  }

  Images images(const Corpus& corpus, Side side) const {
    const View& view = corpus.images(0, side);
    Matrix unseen(view.store->rows(), strangers);
    for (Index i = 0; i < strangers; ++i) {
      const Image face = stranger(i, side);
      const vision::Crop crop = crops_.preparation()(
          vision::register_face(*face.chip, vision::shape_of(face.landmarks), view.frame), side);
      unseen.col(i) = Eigen::VectorXf::Map(crop.pixels.data(), unseen.rows()).cast<double>();
    }
    return {view, unseen};
  }

  bool energy_ = std::get<0>(GetParam());
  CropSettings crops_{.points = 3,
                      .contrast = std::get<1>(GetParam()),
                      .mirror = std::get<2>(GetParam()),
                      .shift = std::get<3>(GetParam())};
  int probe_yaw_ = std::get<4>(GetParam());
  std::vector<Image> samples_ = training_set();
  Job job_;
  std::map<std::string, std::vector<Matrix>> literal_;  // by direction, for each patch size
};

TEST_P(PatchWhole, TemplatesGiveTheLiteralSum) {
  for (const char* direction : {"forward", "backward", "symmetric"}) {
    for (const char* rule : {"product", "sum", "min", "max"}) {
      const Matrix expected = literal(direction, rule);
      const Matrix error = compiled(direction, rule, false) - expected;
      EXPECT_LT(error.cwiseAbs().maxCoeff(), 1e-4 * deviation(expected))
          << direction << " " << rule;
    }
  }
}

TEST_P(PatchWhole, CalibrationOnlyScalesAndShiftsIt) {
  const auto standardised = [](const Matrix& scores) -> Matrix {
    return (scores.array() - scores.mean()) / deviation(scores);
  };
  // One rule whose calibration folds into the templates, and one whose cannot.
  for (const char* rule : {"product", "sum"}) {
    const Matrix error =
        standardised(compiled("symmetric", rule, true)) - standardised(literal("symmetric", rule));
    EXPECT_LT(error.cwiseAbs().maxCoeff(), 1e-4) << rule;
  }
}

INSTANTIATE_TEST_SUITE_P(EveryCombination, PatchWhole,
                         ::testing::Combine(::testing::Bool(), ::testing::Bool(), ::testing::Bool(),
                                            ::testing::Bool(), ::testing::Values(0, 30)));

}  // namespace
}  // namespace face::methods
