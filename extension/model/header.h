// What every model blob has in common. It is a sealed blob (support/bytes.h) with the tag "FMDL":
//
//   text    method
//   uint8   kind, uint32 version of the features
//   text    options, as resolved
//   text    options, as requested
//   count   training images, each: text subject, text fingerprint, uint8 inherited
//   array   held-out score set; may be empty
//   array   the rule for references (reference_rule.h); may be empty
//   ...     the payload, which crop_source.h, vector_source.h and member_source.h describe; a
//           detector's is one array, its network's file
//
// Version 1 lacks the second line and the rule. Its features are all of version 1, and its
// detectors are those of the method "yunet".
#pragma once

#include <string>
#include <vector>

#include "support/bytes.h"

namespace face::methods {

inline constexpr BlobFormat model_format{"FMDL", 2, "model"};

enum class ModelKind : uint8_t { verifier, detector };

// One image that a model learnt from. The fingerprint finds it again after a rename.
struct TrainedImage {
  std::string subject;
  std::string fingerprint;
  bool inherited = false;  // from a model that this one contains, such as a fusion's member
};

struct ModelInfo {
  std::string method;
  ModelKind kind = ModelKind::verifier;
  uint32_t features = 1;          // the version of the numbers that the method makes of a face
  std::string options;            // JSON, as resolved: training with them gives the same settings
  std::string requested_options;  // JSON, as the caller gave them
  std::vector<TrainedImage> images;
  Bytes held_out_scores;  // a score set over training subjects, each unseen when scored; or empty
  Bytes reference_rule;
};

struct Permissions {
  bool unknown_networks = false;  // run a network whose checksum is no publisher's
};

// Writes the header. Add the payload, then seal().
ByteWriter begin_model(const ModelInfo& info);

struct OpenModel {
  ModelInfo info;
  ByteReader payload;  // refers to the blob
};

// Cheap. Throws Error for a damaged checksum or header.
OpenModel open_model(ByteView blob);

}  // namespace face::methods
