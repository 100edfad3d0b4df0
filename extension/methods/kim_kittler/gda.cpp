// Generalised discriminant analysis (Eq. 5, after Baudat & Anouar): one LDA for all views, in the
// feature space of a radial basis kernel.
//
// With the kernel matrix of the centres K = L L', inverse(L) k(x) gives an image's coordinates in
// an orthonormal basis of the centres' span in that space. Where every training image is a centre,
// LDA on these coordinates is exact; otherwise it is Nystrom's approximation.
#include <numeric>

#include "algebra/decompose.h"
#include "methods/kim_kittler/discriminant.h"
#include "methods/kim_kittler/recipes.h"
#include "methods/statistics/pair_moments.h"
#include "support/error.h"
#include "support/random.h"

namespace face::methods {
namespace {

// Added to the kernel matrix's diagonal of ones, which duplicate images would make singular.
constexpr double jitter = 1e-8;

// What does not depend on the kernel's width.
struct Geometry {
  Vector mean;
  std::vector<int> centres;  // which of the images
  Matrix centre_images;      // less the mean
  Matrix distances;          // squared: centres x images
  double mean_distance = 0;  // squared, between two images drawn at random
};

std::vector<int> choose_centres(Index images, const Settings& settings) {
  std::vector<int> centres(images);
  std::ranges::iota(centres, 0);
  Random(settings.integer("seed")).shuffle(centres);
  centres.resize(std::min<Index>(images, settings.integer("centres")));
  return centres;
}

Geometry measure(const TrainingSet& training) {
  Matrix images = images_of(training, all_views(training));
  Geometry geometry{.mean = images.rowwise().mean(),
                    .centres = choose_centres(images.cols(), training.settings)};
  images.colwise() -= geometry.mean;
  const Vector lengths = images.colwise().squaredNorm();
  geometry.mean_distance = 2 * lengths.mean();
  if (geometry.mean_distance <= negligible_variance) {
    throw Error("the training images are all alike: expected photos of different faces");
  }
  geometry.centre_images = images(Eigen::all, geometry.centres);
  geometry.distances = -2 * inner_products(geometry.centre_images, images, &training.job);
  geometry.distances.rowwise() += lengths.transpose();
  geometry.distances.colwise() += Vector(lengths(geometry.centres));
  return geometry;
}

struct KernelSpace {
  Encoder kernel;  // k(x), less its mean
  Cholesky centres;
  ClassScatter scatter;
};

KernelSpace kernel_space(const TrainingSet& training) {
  const Geometry& geometry =
      training.shared([&] { return measure(training); }, training.settings.integer("centres"));
  const double gamma = 1 / (training.settings.number("width") * geometry.mean_distance);
  const Matrix kernel = (-gamma * geometry.distances).array().exp();
  const Cholesky centres(add_to_diagonal(kernel(Eigen::all, geometry.centres), jitter));
  const Matrix to_coordinates = centres.solve_lower(Matrix::Identity(kernel.rows(), kernel.rows()));
  return {training.input()
              .minus(geometry.mean)
              .radial_basis(geometry.centre_images, gamma)
              .minus(kernel.rowwise().mean()),
          centres,
          identity_scatter(training, all_views(training),
                           product(to_coordinates, kernel, &training.job))};
}

PairModel fit_gda(const TrainingSet& training, ViewPair /*pair*/) {
  const Settings& settings = training.settings;
  const KernelSpace& space = training.shared([&] { return kernel_space(training); },
                                             settings.integer("centres"), settings.number("width"));
  const Encoder& output = training.shared(
      [&] {
        return space.kernel.project(
            space.centres.solve_transposed(discriminant_directions(training, space.scatter)));
      },
      settings.integer("centres"), settings.number("width"), settings.integer("rank"),
      settings.number("beta"), settings.integer("dimensions"));
  return PairModel::of(negative_squared_distance(output, output));
}

}  // namespace

Recipe gda() {
  return discriminant_recipe(
      {.name = "gda",
       .settings = {number_setting("width", 2, 0.01, 100, {0.25, 0.5, 1, 2, 4, 8, 16}),
                    integer_setting("centres", 1024, 2, 2048)},
       .fit = fit_gda,
       .pools_views = true});
}

}  // namespace face::methods
