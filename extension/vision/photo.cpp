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

void Photo::draw(const Similarity& to_photo, const cv::Mat& view) {
  if (preview_.step == 1 || std::abs(to_photo.factor) >= preview_.step) {
    preview_views_.draw(to_shrunken(to_photo, preview_.step), view);
    return;
  }
  if (!whole_views_) {
    whole_ = decode(file_, Channels::colour);
    whole_views_.emplace(as_mat(whole_));
  }
  whole_views_->draw(to_photo, view);
}

}  // namespace face::vision
