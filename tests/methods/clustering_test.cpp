// The rules of linkage that stored vectors cannot reach, on points of a circle.
#include <cmath>
#include <numbers>

#include <gtest/gtest.h>

#include "methods/clustering/linkage.h"

namespace face::methods {
namespace {

using Numbers = std::vector<std::optional<size_t>>;

std::vector<float> at_degrees(float degrees) {
  const float angle = degrees * std::numbers::pi_v<float> / 180;
  return {std::cos(angle), std::sin(angle)};
}

// Faces within 60 degrees are alike.
Numbers linked(std::vector<GroupedFace> faces, size_t known_people = 0) {
  Job job;
  return link_faces(std::move(faces), known_people, 0.5F, job);
}

TEST(Linkage, AnUnusableFaceJoinsOnePersonButNeverLinksTwo) {
  EXPECT_EQ(linked({{at_degrees(0)}, {at_degrees(65)}, {at_degrees(30)}}), (Numbers{0, 0, 0}));
  EXPECT_EQ(linked({{at_degrees(0)}, {at_degrees(65)}, {at_degrees(30), false}}),
            (Numbers{0, 1, 0}));
}

TEST(Linkage, UnusableFacesDoNotFindEachOther) {
  EXPECT_EQ(linked({{at_degrees(0), false}, {at_degrees(1), false}, {}}),
            (Numbers{0, 1, std::nullopt}));
  EXPECT_EQ(linked({{at_degrees(0), false, {}, 0}, {at_degrees(1)}}, 1), (Numbers{0, 1}));
}

TEST(Linkage, AProfileNeedsLessCosineWithAFrontalFaceButNotWithAnotherProfile) {
  const GroupedFace profile{.vector = at_degrees(64), .yaw = -90};
  EXPECT_EQ(linked({{at_degrees(0)}, profile}), (Numbers{0, 0}));
  EXPECT_EQ(linked({{.vector = at_degrees(0), .yaw = 90}, profile}), (Numbers{0, 1}));
}

TEST(Linkage, OfOnePhotoOnlyTheLikestFaceJoins) {
  for (const bool is_usable : {true, false}) {
    EXPECT_EQ(
        linked({{at_degrees(0)}, {at_degrees(20), is_usable, 7}, {at_degrees(10), is_usable, 7}}),
        (Numbers{0, 1, 0}));
  }
}

}  // namespace
}  // namespace face::methods
