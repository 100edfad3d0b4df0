// An embedding model, and its payload in the model blob (methods/envelope.h):
//
//   source  (vector_source.h)
//   uint8   0 for plain cosine, and then nothing more
//   views   (view_table.h)
//   steps   (encoder_table.h)
//   scorer  for poses that no pair serves (scorer.h)
//   count   pairs, each: int32 gallery view, int32 probe view, a scorer
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "methods/embedding/vector_source.h"
#include "methods/framework/scorer.h"
#include "methods/framework/view_table.h"

namespace face::methods {

inline constexpr std::string_view embedding_name = "embedding";

// What training adds to a source of vectors. Every scorer reads unit vectors.
struct PoseScorers {
  ViewTable views;
  Scorer otherwise;
  std::map<ViewPair, Scorer> pairs;  // each also serves with its sides exchanged
};

struct EmbeddingModel {
  VectorSource source;
  std::optional<PoseScorers> learnt;

  void write(ByteWriter& writer) const;
  static EmbeddingModel read(ByteReader& reader, const Permissions& permissions);
};

// Only such a matcher's templates do not end in offsets.
bool is_plain_cosine(const Matcher& matcher);

// Its last view has neither name nor angles, and takes every pose that the others do not.
std::shared_ptr<const Verifier> make_verifier(EmbeddingModel model);

}  // namespace face::methods
