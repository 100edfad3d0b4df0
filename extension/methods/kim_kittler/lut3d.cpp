// The 3D look-up table method (Section 2, Figure 2): turn the frontal face to the rotated view, and
// compare the two there by an LDA of that view's own.
#include "methods/kim_kittler/discriminant.h"
#include "methods/kim_kittler/look_up_table.h"
#include "methods/kim_kittler/meshes.h"
#include "methods/kim_kittler/recipes.h"
#include "methods/statistics/eigenspace.h"

namespace face::methods {
namespace {

const LookUpTable& table_between(const TrainingSet& training, int from, int to) {
  const auto& heads = training.shared([&] { return read_meshes(training.settings.options()); });
  return training.shared(
      [&] {
        return make_look_up_table(heads, training.views[from], training.views[to], training.job);
      },
      from, to);
}

// The eigenfeatures of virtual and real faces in the rotated view.
struct RotatedFaces {
  Encoder from_frontal;
  Encoder from_rotated;
  ClassScatter scatter;
};

RotatedFaces rotated_faces(const TrainingSet& training, ViewPair pair) {
  const LookUpTable& table = table_between(training, pair.gallery, pair.probe);
  const Encoder turned = table.apply(training.input());
  const std::vector<int> views{pair.gallery, pair.probe};
  Matrix faces = images_of(training, views);
  auto frontal = faces.leftCols(training.views[pair.gallery].size());
  frontal = turned.apply(frontal);
  faces.array().colwise() *= table.covered.array();

  // The basis is zero where nothing is covered, so a real face needs no masking.
  const Eigenspace space =
      fit_eigenspace(training, std::move(faces), training.settings.integer("rank"));
  return {turned.then(space.encoder), space.encoder,
          identity_scatter(training, views, space.coordinates)};
}

PairModel fit_lut3d_from_frontal(const TrainingSet& training, ViewPair pair) {
  const RotatedFaces& faces =
      training.shared([&] { return rotated_faces(training, pair); }, pair.gallery, pair.probe,
                      training.settings.integer("rank"));
  const Matrix directions = discriminant_directions(training, faces.scatter);
  PairModel model = PairModel::of(negative_squared_distance(
      faces.from_frontal.project(directions), faces.from_rotated.project(directions)));
  model.gallery_as_probe =
      table_between(training, pair.gallery, pair.probe).apply(training.input());
  model.probe_as_gallery =
      table_between(training, pair.probe, pair.gallery).apply(training.input());
  return model;
}

PairModel fit_lut3d(const TrainingSet& training, ViewPair pair) {
  return fit_frontal_first(training, pair, fit_lut3d_from_frontal);
}

}  // namespace

Recipe lut3d() {
  const Setting meshes{.name = "meshes", .fixed = "null", .check = read_meshes, .recorded = false};
  const Setting landmarks{.name = "mesh_landmarks", .fixed = "null", .check = [](const Options&) {
                            // read_meshes() checks it, against the meshes.
                          }};
  return discriminant_recipe({.name = "lut3d", .settings = {meshes, landmarks}, .fit = fit_lut3d});
}

}  // namespace face::methods
