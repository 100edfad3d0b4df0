// Still WebP images.
#include <memory>

#include <webp/decode.h>
#include <webp/demux.h>

#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {

StoredImage read_webp(ByteView file, const Hints& /*hints*/) {
  const WebPData data{file.data(), file.size()};
  const std::unique_ptr<WebPDemuxer, decltype(&WebPDemuxDelete)> chunks(WebPDemux(&data),
                                                                        WebPDemuxDelete);
  WebPBitstreamFeatures features;
  if (!chunks || WebPGetFeatures(file.data(), file.size(), &features) != VP8_STATUS_OK) {
    throw unreadable("WebP", "it is cut short or damaged");
  }
  if (features.has_animation != 0) throw unreadable("WebP", "it is an animation");
  check_size(features.width, features.height);

  const int channels = features.has_alpha != 0 ? 4 : 3;
  const auto decode_into = channels == 4 ? WebPDecodeBGRAInto : WebPDecodeBGRInto;
  StoredImage image{black_pixels(features.width, features.height, channels)};
  Bytes& pixels = image.pixels.data;
  if (decode_into(file.data(), file.size(), pixels.data(), pixels.size(),
                  channels * features.width) == nullptr) {
    throw unreadable("WebP", "its pixels are damaged");
  }
  if (WebPChunkIterator exif; WebPDemuxGetChunk(chunks.get(), "EXIF", 1, &exif) != 0) {
    image.orientation = exif_orientation({exif.chunk.bytes, exif.chunk.size});
    WebPDemuxReleaseChunkIterator(&exif);
  }
  return image;
}

}  // namespace face::vision
