// New files made from a photo: a small picture of each face, or the photo without some faces.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "support/bytes.h"
#include "vision/image.h"

namespace face::vision {

// A face, from the brow to the chin, as a detector frames it.
struct FaceBox {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  // Where a detector would put it. Nothing if the points do not suffice for registration.
  static std::optional<FaceBox> around(const Landmarks& landmarks);

  Point centre() const { return {x + width / 2, y + height / 2}; }
  bool is_same_face(const FaceBox& other) const;
};

// Square JPEGs, `side` pixels wide. Where there is no box, it is of the whole photo.
std::vector<Bytes> thumbnails(ByteView file, std::span<const std::optional<FaceBox>> faces,
                              int side);

// The photo, upright, with grey over the heads of `erased`. The boxes of `kept` stay, except where
// an erased box itself overlaps them. It is written anew from its pixels, so none of the file's
// metadata, thumbnails or further frames comes along.
Bytes blank_faces(ByteView file, std::span<const FaceBox> erased, std::span<const FaceBox> kept);

}  // namespace face::vision
