// Locally linear discriminant analysis (Eq. 4): a projection for each view, all chosen together to
// separate the identities in one common space.
//
// A face is written into its own view's block of one long vector, with zeros elsewhere. Ordinary
// LDA on those vectors then has the same objective, and each block of its result is a view's
// projection.
#include <algorithm>

#include "methods/kim_kittler/discriminant.h"
#include "methods/kim_kittler/recipes.h"
#include "methods/statistics/eigenspace.h"

namespace face::methods {
namespace {

// Bounds the eigenproblem where there are many views.
constexpr int longest_vector = 1024;

const Eigenspace& block_of(const TrainingSet& training, int view) {
  const int share = std::max<int>(longest_vector / training.views.size(), 1);
  return view_eigenspace(training, view, std::min(training.settings.integer("rank"), share));
}

ClassScatter long_vector_scatter(const TrainingSet& training) {
  const std::vector<int> views = all_views(training);
  Index length = 0;
  Index count = 0;
  for (const int view : views) {
    length += block_of(training, view).coordinates.rows();
    count += training.views[view].size();
  }
  Matrix faces = Matrix::Zero(length, count);
  Index row = 0;
  Index column = 0;
  for (const int view : views) {
    const Matrix& block = block_of(training, view).coordinates;
    faces.block(row, column, block.rows(), block.cols()) = block;
    row += block.rows();
    column += block.cols();
  }
  return identity_scatter(training, views, faces);
}

std::vector<Encoder> view_projections(const TrainingSet& training) {
  const ClassScatter& scatter = training.shared([&] { return long_vector_scatter(training); },
                                                training.settings.integer("rank"));
  const Matrix directions = discriminant_directions(training, scatter);
  std::vector<Encoder> projections;
  Index row = 0;
  for (const int view : all_views(training)) {
    const Encoder& block = block_of(training, view).encoder;
    projections.push_back(block.project(directions.middleRows(row, block.length())));
    row += block.length();
  }
  return projections;
}

PairModel fit_llda(const TrainingSet& training, ViewPair pair) {
  const Settings& settings = training.settings;
  const std::vector<Encoder>& projections =
      training.shared([&] { return view_projections(training); }, settings.integer("rank"),
                      settings.number("beta"), settings.integer("dimensions"));
  return PairModel::of(
      negative_squared_distance(projections[pair.gallery], projections[pair.probe]));
}

}  // namespace

Recipe llda() {
  return discriminant_recipe({.name = "llda", .fit = fit_llda, .pools_views = true});
}

}  // namespace face::methods
