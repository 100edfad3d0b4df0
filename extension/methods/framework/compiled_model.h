// The trained form of every Recipe, and its payload in the model blob (methods/envelope.h):
//
//   uint8   contrast, uint8 shift, uint8 symmetric
//   views   (view_table.h), then for each: array of (double x, double y) anchors, int32 points
//   steps   (encoder_table.h)
//   count   pairs, each: int32 gallery view, int32 probe view, a scorer (scorer.h),
//           encoder probe_as_gallery, encoder gallery_as_probe
#pragma once

#include <memory>
#include <vector>

#include "methods/framework/corpus.h"
#include "methods/framework/scorer.h"

namespace face::methods {

struct CompiledPair {
  ViewPair views;
  Scorer scorer;
  Encoder probe_as_gallery;
  Encoder gallery_as_probe;
};

struct CompiledModel {
  Preparation preparation;
  bool symmetric = false;  // whether each pair also serves with its sides exchanged
  ViewTable views;
  std::vector<vision::Frame> frames;  // of each view
  std::vector<CompiledPair> pairs;

  void write(ByteWriter& writer) const;
  static CompiledModel read(ByteReader& reader, const Recipe& recipe);
};

// `recipe` must outlive the verifier.
std::shared_ptr<const Verifier> make_verifier(const Recipe& recipe, CompiledModel model);

}  // namespace face::methods
