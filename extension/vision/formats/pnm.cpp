// PGM and PPM, binary or as text, with any maximum value. Netpbm's own library exits on bad input.
#include <algorithm>
#include <charconv>

#include <opencv2/imgproc.hpp>

#include "vision/formats/formats.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

constexpr std::string_view format = "PGM or PPM";

// Consumes white space, comments and the number after them.
uint32_t take_number(std::string_view& text) {
  const auto skip_to = [&](size_t position) {
    if (position == std::string_view::npos) throw cut_short(format);
    text.remove_prefix(position);
  };
  const auto skip_space = [&] { skip_to(text.find_first_not_of(" \t\r\n")); };
  for (skip_space(); text.front() == '#'; skip_space()) skip_to(text.find_first_of("\r\n"));

  uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) throw unreadable(format, "expected a number, not " + quote(text));
  text.remove_prefix(end - text.data());
  return number;
}

template <typename NextSample>
void fill(Pixels& pixels, uint32_t white, NextSample next_sample) {
  for (uint8_t& value : pixels.data) {
    value = (std::min<uint32_t>(next_sample(), white) * 255 + white / 2) / white;
  }
}

}  // namespace

StoredImage read_pnm(ByteView file, const Hints& /*hints*/) {
  const char type = text_of(file)[1];
  const bool is_text = type == '2' || type == '3';
  const int channels = type == '3' || type == '6' ? 3 : 1;
  std::string_view rest = text_of(file).substr(2);
  const uint32_t width = take_number(rest);
  const uint32_t height = take_number(rest);
  const uint32_t white = take_number(rest);
  check_size(width, height);
  if (white < 1 || white > 65535) throw unreadable(format, "its maximum value is not 1 to 65535");

  const size_t size = size_t{width} * height * channels * (is_text || white < 256 ? 1 : 2);
  // One white-space character ends the header, or two where Windows wrote the line end.
  const size_t gap = rest.starts_with("\r\n") && rest.size() >= size + 2 ? 2 : 1;
  if (rest.size() < gap + size) throw cut_short(format);

  Pixels pixels = black_pixels(width, height, channels);
  const uint8_t* next = bytes_of(rest).data() + gap;
  const auto next_pair = [&] {
    const uint32_t high = *next++;
    return high << 8 | *next++;
  };
  if (white == 65535) {
    std::vector<uint16_t> samples(pixels.data.size());
    for (uint16_t& sample : samples)
      sample = is_text ? std::min(take_number(rest), white) : next_pair();
    pixels = from_16_bits(samples, pixels.width, pixels.height, channels);
  } else if (is_text) {
    fill(pixels, white, [&] { return take_number(rest); });
  } else if (white == 255) {
    std::copy_n(next, size, pixels.data.begin());
  } else if (white < 255) {
    fill(pixels, white, [&] { return *next++; });
  } else {
    fill(pixels, white, next_pair);
  }
  if (channels == 3) cv::cvtColor(as_mat(pixels), as_mat(pixels), cv::COLOR_RGB2BGR);
  return {std::move(pixels)};
}

}  // namespace face::vision
