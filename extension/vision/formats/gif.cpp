// The first frame of a GIF file, through giflib.
#include <algorithm>
#include <memory>

#include <gif_lib.h>

#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

int read_gif_bytes(GifFileType* gif, GifByteType* buffer, int size) {
  ByteView& rest = *static_cast<ByteView*>(gif->UserData);
  const size_t count = std::min<size_t>(size, rest.size());
  std::copy_n(rest.data(), count, buffer);
  rest = rest.subspan(count);
  return static_cast<int>(count);
}

Error gif_failure(int code) {
  if (code == D_GIF_ERR_READ_FAILED) return cut_short("GIF");
  const char* cause = GifErrorString(code);
  return unreadable("GIF", cause != nullptr ? cause : "it is damaged");
}

void check_gif(const GifFileType* gif, int result) {
  if (result == GIF_ERROR) throw gif_failure(gif->Error);
}

// Moves to the first frame's pixels, and returns its transparent colour.
int find_first_frame(GifFileType* gif) {
  GraphicsControlBlock control{.TransparentColor = NO_TRANSPARENT_COLOR};
  for (GifRecordType record{};;) {
    check_gif(gif, DGifGetRecordType(gif, &record));
    if (record == IMAGE_DESC_RECORD_TYPE) break;
    if (record != EXTENSION_RECORD_TYPE) throw unreadable("GIF", "it has no frame");
    int code = 0;
    GifByteType* block = nullptr;
    check_gif(gif, DGifGetExtension(gif, &code, &block));
    if (code == GRAPHICS_EXT_FUNC_CODE && block != nullptr) {
      DGifExtensionToGCB(block[0], block + 1, &control);
    }
    while (block != nullptr) check_gif(gif, DGifGetExtensionNext(gif, &block));
  }
  check_gif(gif, DGifGetImageDesc(gif));
  return control.TransparentColor;
}

std::vector<int> rows_in_order(const GifImageDesc& frame) {
  using Passes = std::vector<std::pair<int, int>>;  // each one's first row and step
  std::vector<int> rows;
  for (const auto& [first, step] :
       frame.Interlace ? Passes{{0, 8}, {4, 8}, {2, 4}, {1, 2}} : Passes{{0, 1}}) {
    for (int row = first; row < frame.Height; row += step) rows.push_back(row);
  }
  return rows;
}

}  // namespace

StoredImage read_gif(ByteView file, const Hints& /*hints*/) {
  int code = 0;
  const auto close = [](GifFileType* gif) { DGifCloseFile(gif, nullptr); };
  const std::unique_ptr<GifFileType, decltype(close)> gif(DGifOpen(&file, read_gif_bytes, &code));
  if (!gif) throw gif_failure(code);
  const int transparent = find_first_frame(gif.get());
  const GifImageDesc& frame = gif->Image;
  const ColorMapObject* palette = frame.ColorMap != nullptr ? frame.ColorMap : gif->SColorMap;
  if (palette == nullptr) throw unreadable("GIF", "it has no palette");
  const int width = std::max(gif->SWidth, frame.Left + frame.Width);
  const int height = std::max(gif->SHeight, frame.Top + frame.Height);
  check_size(frame.Width, frame.Height);
  check_size(width, height);

  StoredImage image{black_pixels(width, height, 4)};
  cv::Mat canvas = as_mat(image.pixels);
  std::vector<GifPixelType> line(frame.Width);
  for (const int row : rows_in_order(frame)) {
    check_gif(gif.get(), DGifGetLine(gif.get(), line.data(), frame.Width));
    for (int x = 0; x < frame.Width; ++x) {
      if (line[x] == transparent || line[x] >= palette->ColorCount) continue;
      const GifColorType& colour = palette->Colors[line[x]];
      canvas.at<cv::Vec4b>(frame.Top + row, frame.Left + x) = {colour.Blue, colour.Green,
                                                               colour.Red, 255};
    }
  }
  return image;
}

}  // namespace face::vision
