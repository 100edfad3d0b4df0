// Photo files: every ordinary encoding gives the same pixels, and every cut file is refused.
#include "vision/decode.h"

#include <bzlib.h>
#include <opencv2/imgproc.hpp>

#include "support/files.h"
#include "support/random.h"
#include "tests/testing.h"
#include "vision/mat.h"

namespace face::vision {
namespace {

using namespace std::string_literals;
using ::testing::ElementsAre;
using testing::fails_with;

Bytes grey_of(const std::string& file) { return decode(bytes_of(file), Channels::grey).data; }

std::string bzip2(std::string content) {
  std::string packed(content.size() + 1000, '\0');
  auto size = static_cast<unsigned>(packed.size());
  EXPECT_EQ(BZ2_bzBuffToBuffCompress(packed.data(), &size, content.data(), content.size(), 1, 0, 0),
            BZ_OK);
  return packed.substr(0, size);
}

TEST(Decode, ScalesPgmByItsMaximumValue) {
  EXPECT_THAT(grey_of("P5 3 1 63\n\x00\x15\x3F"s), ElementsAre(0, 85, 255));
  EXPECT_THAT(grey_of("P5 3 1 1023\n\x00\x00\x01\x55\x03\xFF"s), ElementsAre(0, 85, 255));
  EXPECT_THAT(grey_of("P2\n# a comment\n3 1\n15\n0 5\n15\n"), ElementsAre(0, 85, 255));
}

TEST(Decode, TellsPgmLineEndsFromPixels) {
  EXPECT_THAT(grey_of("P5\r\n2 1\r\n255\r\nAB"), ElementsAre('A', 'B'));
  EXPECT_THAT(grey_of("P5\r2 1\r255\r\nB"), ElementsAre('\n', 'B'));
}

TEST(Decode, GivesBlueFirst) {
  EXPECT_THAT(decode(bytes_of("P3 1 1 255 10 20 30"), Channels::colour).data,
              ElementsAre(30, 20, 10));
}

TEST(Decode, JoinsBzip2Streams) {
  EXPECT_THAT(grey_of(bzip2("P5 2 1 255\nA") + bzip2("B")), ElementsAre('A', 'B'));
}

TEST(Decode, RefusesTooManyPixelsByTheHeader) {
  EXPECT_THAT([] { grey_of("P5 20000 20000 255\n"); }, fails_with("20000 x 20000 pixels"));
  EXPECT_THAT([] { grey_of("P5 0 7 255\n"); }, fails_with("0 x 7 pixels"));
}

TEST(Decode, NamesAFormatThatItLacks) {
  EXPECT_THAT([] { grey_of("%PDF-1.7"); }, fails_with("PDF files are not supported"));
}

TEST(Decode, ReadsBackItsOwnPng) {
  Random random(1);
  for (const int channels : {1, 3}) {
    Pixels pixels = black_pixels(7, 5, channels);
    for (uint8_t& value : pixels.data) value = random.below(256);
    EXPECT_EQ(decode(encode_png(pixels), channels == 1 ? Channels::grey : Channels::colour).data,
              pixels.data);
  }
}

class Photos : public testing::WithData {
 protected:
  static std::filesystem::path folder() { return testing::data_folder() / "photos/same-face"; }

  // The mean, inside the border that alpha.png makes transparent.
  static double difference(const Pixels& a, const Pixels& b) {
    const cv::Rect inside(20, 20, a.width - 40, a.height - 40);
    return cv::norm(as_mat(a)(inside), as_mat(b)(inside), cv::NORM_L1) / inside.area() / a.channels;
  }
};

TEST_F(Photos, EveryEncodingGivesTheSameUprightPixels) {
  const Pixels expected = decode(read_file(folder() / "rgb8.png"), Channels::grey);
  for (const auto& entry : std::filesystem::directory_iterator(folder())) {
    const Pixels grey = decode(read_file(entry), Channels::grey);
    const Pixels colour = decode(read_file(entry), Channels::colour);
    ASSERT_EQ(as_mat(grey).size(), as_mat(expected).size()) << entry;
    ASSERT_EQ(colour.data.size(), 3 * grey.data.size()) << entry;
    EXPECT_LT(difference(grey, expected), 2) << entry;
  }
}

TEST_F(Photos, EveryColourEncodingKeepsItsColours) {
  const Pixels expected = decode(read_file(folder() / "rgb.ppm"), Channels::colour);
  for (const char* name : {"alpha.png", "cmyk.jpg", "exif-7.jpg", "lossy.webp", "lzw.tif",
                           "palette.png", "rgb.bmp", "rgb16.png"}) {
    const Pixels colour = decode(read_file(folder() / name), Channels::colour);
    EXPECT_LT(difference(colour, expected), 3) << name;
  }
}

TEST_F(Photos, APreviewIsTheUprightPhotoShrunken) {
  const Bytes file = read_file(folder() / "exif-7.jpg");
  const Preview preview = decode_preview(file, Channels::grey, 50);
  ASSERT_EQ(preview.step, 2);  // 4 does not divide its 450 rows
  const Pixels whole = decode(file, Channels::grey);
  cv::Mat halved;
  cv::resize(as_mat(whole), halved, {}, 0.5, 0.5, cv::INTER_AREA);
  EXPECT_LT(cv::norm(as_mat(preview.pixels), halved, cv::NORM_L1) / halved.total(), 0.5);
}

TEST_F(Photos, CutFilesAreRefusedInSilence) {
  Random random(2);
  ::testing::internal::CaptureStderr();
  for (const auto& entry : std::filesystem::directory_iterator(folder())) {
    if (entry.path().filename() == "trailer.jpg") continue;  // its end is not the image's
    const Bytes file = read_file(entry);
    const size_t end_marker = entry.path().extension() == ".jpg" ? 2 : 0;  // which may be absent
    for (const size_t size :
         {random.below(40), random.below(1000), random.below(file.size()),
          random.below(file.size()), file.size() - 20, file.size() - end_marker - 2}) {
      EXPECT_THROW(decode(ByteView(file).first(size), Channels::grey), Error) << entry << size;
    }
  }
  EXPECT_EQ(::testing::internal::GetCapturedStderr(), "");
}

TEST_F(Photos, AHarmlessJpegWarningHidesNoCut) {
  Bytes file = read_file(folder() / "grey.jpg");
  const Pixels expected = decode(file, Channels::grey);
  file.insert(file.begin() + text_of(file).find("\xFF\xDA"), {1, 2, 3});  // before the scan
  EXPECT_EQ(decode(file, Channels::grey).data, expected.data);
  file.resize(file.size() / 2);
  EXPECT_THAT([&] { decode(file, Channels::grey); }, fails_with("cut short"));
}

TEST_F(Photos, ACutJpegIsRefusedEvenWithItsEndMarker) {
  Bytes file = read_file(folder() / "grey.jpg");
  file.erase(file.begin() + std::ssize(file) / 2, file.end() - 2);
  EXPECT_THAT([&] { decode(file, Channels::grey); }, fails_with("premature end"));
}

}  // namespace
}  // namespace face::vision
