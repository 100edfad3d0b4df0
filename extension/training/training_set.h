// What a method learns from: the registered crops of each view, and the settings to use.
#pragma once

#include <memory>
#include <span>
#include <typeindex>
#include <vector>

#include "algebra/matrix.h"
#include "model/encoder.h"
#include "model/source.h"
#include "model/view_table.h"
#include "training/memo.h"
#include "training/settings.h"
#include "vision/registration.h"

namespace face::methods {

// Whose face one training image shows.
struct Label {
  int subject = 0;   // what must be left out together, as in leave-one-subject-out
  int identity = 0;  // the class: a subject's mirror image counts as somebody else
  int photo = 0;     // equal for copies of one photo, which never make a genuine pair

  bool is_mirrored() const { return identity != subject; }
};

// The fewest subjects that a view, or a pair of views, is trained on.
inline constexpr int min_subjects = 4;

// The training images of one pose. Label numbers start at 0, and may skip.
struct View {
  vision::Angles angles;  // estimated, for a pose that is only named
  vision::Frame frame;
  std::vector<Label> labels;

  std::shared_ptr<const Eigen::MatrixXf> store;  // shared by the folds of a cross-validation
  std::vector<int> columns;                      // of `store`, one for each label

  Index size() const { return std::ssize(labels); }

  // A new matrix, with one column for each label: all features, or only those listed.
  Matrix images() const;
  Matrix images(std::span<const int> features) const;
  // At most `count` images, evenly spaced.
  Eigen::MatrixXf sample(Index count) const;
};

// Image gallery[k] of one view and image probe[k] of the other are two photos of one identity.
struct GenuinePairs {
  std::vector<int> gallery;
  std::vector<int> probe;

  Index size() const { return std::ssize(gallery); }
};

// Subjects may lack a view, or have many images in it: some images are in no pair, some in several.
GenuinePairs genuine_pairs(const View& gallery, const View& probe);

struct TrainingSet {
  std::span<const View> views;  // none is empty
  const Settings& settings;
  Job& job;
  Memo& memo;

  // Where every encoder starts.
  Encoder input() const { return Encoder::input(views.front().store->rows()); }

  GenuinePairs genuine(ViewPair pair) const {
    return genuine_pairs(views[pair.gallery], views[pair.probe]);
  }

  // compute(), run once for these images and then shared by all pairs of views and all candidate
  // settings. `keys` are the numbers that the result depends on: a view's index, a setting's value.
  // The lambda's own type tells one use from another.
  template <typename Compute, typename... Keys>
  const auto& shared(const Compute& compute, Keys... keys) const {
    using Result = decltype(compute());
    const auto make = [&] { return std::make_shared<const Result>(compute()); };
    return *static_cast<const Result*>(
        memo.find({typeid(Compute), {static_cast<double>(keys)...}}, make, job));
  }
};

}  // namespace face::methods
