// What every model blob has in common. It is a sealed blob (support/bytes.h) with the tag "FMDL":
//
//   text    method
//   text    options, as resolved
//   text    options, as requested
//   count   training images, each: text subject, text fingerprint, uint8 inherited
//   array   held-out score set; may be empty
//   ...     the method's payload: framework/compiled_model.h has that of the crop methods, and a
//           detector's is one array, its ONNX file
#pragma once

#include "methods/model.h"
#include "support/bytes.h"

namespace face::methods {

inline constexpr BlobFormat model_format{"FMDL", 1, "model"};

// Writes the header. Add the payload, then seal().
ByteWriter begin_model(const ModelInfo& info);

struct OpenModel {
  ModelInfo info;
  ByteReader payload;  // refers to the blob
};

// Throws Error for a damaged checksum or header.
OpenModel open_model(ByteView blob);

}  // namespace face::methods
