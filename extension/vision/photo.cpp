// Which copy serves a view depends on that view alone, so earlier views never change a result.
#include "vision/photo.h"

#include "vision/mat.h"

namespace face::vision {

// Enough for a face a tenth of the photo's longer side.
constexpr int preview_side = 960;

Photo::Photo(ByteView file)
    : file_(file),
      preview_(decode_preview(file, Channels::colour, preview_side)),
      preview_views_(as_mat(preview_.pixels)) {}

const Preview& Photo::pixels(double largest_step) {
  if (preview_.step == 1 || preview_.step <= largest_step) return preview_;
  if (!whole_views_) {
    whole_.pixels = decode(file_, Channels::colour);
    whole_views_.emplace(as_mat(whole_.pixels));
  }
  return whole_;
}

void Photo::draw(const Similarity& to_photo, const cv::Mat& view) {
  const int step = pixels(std::abs(to_photo.factor)).step;
  (step == preview_.step ? preview_views_ : whole_views_.value())
      .draw(to_shrunken(to_photo, step), view);
}

}  // namespace face::vision
