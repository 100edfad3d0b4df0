// The orientation that a camera records beside the pixels.
#include <memory>
#include <string>

#include <libexif/exif-data.h>

#include "vision/formats/formats.h"

namespace face::vision {

int exif_orientation(ByteView exif) {
  std::string block(text_of(exif));
  if (!block.starts_with(exif_signature)) block.insert(0, exif_signature);
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(
      exif_data_new_from_data(bytes_of(block).data(), block.size()), exif_data_unref);
  if (!data) throw std::bad_alloc();

  // The first directory describes the photo, and the second its thumbnail.
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr) return upright;
  const ExifByteOrder order = exif_data_get_byte_order(data.get());
  if (entry->size == sizeof(ExifShort)) return exif_get_short(entry->data, order);
  if (entry->format == EXIF_FORMAT_LONG && entry->size == sizeof(ExifLong)) {
    return static_cast<int>(exif_get_long(entry->data, order));
  }
  return upright;
}

}  // namespace face::vision
