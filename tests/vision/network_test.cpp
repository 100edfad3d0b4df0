// Trust in networks, and the crop that recognisers see.
#include <opencv2/imgproc.hpp>

#include "support/files.h"
#include "tests/testing.h"
#include "vision/head.h"
#include "vision/mat.h"
#include "vision/networks/recogniser.h"
#include "vision/similarity.h"

namespace face::vision {
namespace {

using testing::fails_with;

TEST(Network, ChecksumIsTheStandardsExample) {
  EXPECT_EQ(sha256(bytes_of("abc")),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST(Network, AnyOtherFileIsRefused) {
  EXPECT_THAT([] { outline_of({Bytes(100, 'x')}); }, fails_with("ONNX"));
  EXPECT_THAT([] { outline_of({}); }, fails_with("0 bytes"));
}

using PublishedFiles = testing::WithData;

TEST_F(PublishedFiles, AreTrustedUntilOneBitChanges) {
  NetworkFiles onnx{
      read_file(testing::data_folder() / "networks/face_detection_yunet_2023mar.onnx")};
  EXPECT_NO_THROW(require_trusted(onnx, false));
  EXPECT_TRUE(outline_of(onnx).is_detector);
  EXPECT_THAT([&] { require_trusted({onnx.graph, {1}}, false); }, fails_with("unknown_networks"));
  onnx.graph[onnx.graph.size() / 2] ^= 1;
  EXPECT_THAT([&] { require_trusted(onnx, false); }, fails_with("unknown_networks"));
  EXPECT_NO_THROW(require_trusted(onnx, true));
}

// A tilted face whose chip is black but for a spot on the left eye.
Image spotted_face() {
  Image face{.landmarks = {{"left_eye", {1200, 800}}, {"right_eye", {1380, 860}}}};
  face.landmarks.merge(missing_landmarks(face.landmarks, {}));
  face.chip = std::make_shared<Chip>(Chip{.colour = {black_pixels(300, 300, 3), {1000, 600}, 0.5}});
  cv::circle(as_mat(face.chip->colour.pixels), {100, 100}, 6, cv::Scalar::all(255), cv::FILLED);
  return face;
}

Complex spot_in(const Pixels& crop) {
  cv::Mat blue;
  cv::extractChannel(as_mat(crop), blue, 0);
  const cv::Moments moments = cv::moments(blue);
  return Complex(moments.m10, moments.m01) / moments.m00;
}

TEST(Recogniser, AlignsTheEyeToItsAnchorWithOrWithoutTheMouth) {
  const Recogniser never_run({Bytes(1)}, {}, 2);
  Image face = spotted_face();
  const Complex spot = spot_in(never_run.align(face));
  EXPECT_LT(std::abs(spot - Complex(38.3, 51.7)), 2);
  face.landmarks.erase("left_mouth");
  face.landmarks.erase("right_mouth");
  EXPECT_LT(std::abs(spot_in(never_run.align(face)) - spot), 0.1);
}

}  // namespace
}  // namespace face::vision
