// The look-up table on shapes whose geometry is known, and the options that bring users' meshes.
#include "methods/kim_kittler/look_up_table.h"

#include <cmath>

#include <nlohmann/json.hpp>

#include "methods/kim_kittler/meshes.h"
#include "tests/testing.h"

namespace face::methods {
namespace {

using ::testing::ElementsAre;
using testing::fails_with;
using vision::Mesh;
using vision::Position;

constexpr int side = 21;

// A square that faces the camera from `depth`, behind fixed landmarks.
Mesh board(double depth) {
  return {
      .vertices = {{-8, -6.5, depth}, {8, -6.5, depth}, {8, 6.5, depth}, {-8, 6.5, depth}},
      .triangles = {{0, 1, 2}, {0, 2, 3}},
      .landmarks = {{"left_eye", {-3, 0, 0}}, {"right_eye", {3, 0, 0}}, {"nose_tip", {0, -3, 2}}}};
}

// A crop with the boards' origin at its centre, and one pixel to their unit.
View view_at(double yaw) {
  const vision::Camera camera({yaw, 0}, 0, 1, {10, 10});
  return {.angles = {yaw, 0}, .frame = {side, side, vision::shape_of(camera.landmarks(board(0)))}};
}

// Row by row, the column of the frontal crop that each pixel at a yaw of 60 degrees shows.
Matrix columns_seen(const std::vector<Mesh>& heads) {
  Job job;
  const LookUpTable table = make_look_up_table(heads, view_at(0), view_at(60), job);
  const Vector ramp = Vector::LinSpaced(side, 0, side - 1).replicate(side, 1);
  return table.apply(Encoder::input(side * side)).apply(ramp).reshaped(side, side).transpose();
}

TEST(LookUpTable, ForeshortensAFlatFaceAndLeavesTheBackdropBlack) {
  const Matrix seen = columns_seen({board(0)});
  for (int x = 7; x <= 13; ++x) EXPECT_NEAR(seen(12, x), 10 + 2 * (x - 10), 1e-4);
  EXPECT_EQ(seen(12, 15), 0);
  EXPECT_EQ(seen(2, 10), 0);
}

TEST(LookUpTable, AveragesOverTheMeshes) {
  // A board at depth d is seen moved by d sin 60, which is d tan 60 along the board itself.
  EXPECT_NEAR(columns_seen({board(1), board(2)})(12, 10), 10 - 1.5 * std::sqrt(3), 1e-4);
}

const std::string wedge = "v -3 0 0\nv 3 0 0\nv 0 -3 2\nv 0 4 0\nf 1 3 2 4\n";
const Json wedge_points = {{"left_eye", 0}, {"right_eye", 1}, {"nose_tip", 2}};

std::vector<Mesh> read(const Json& meshes, const Json& landmarks = wedge_points) {
  return read_meshes(Options(Json{{"meshes", meshes}, {"mesh_landmarks", landmarks}}));
}

TEST(Meshes, ReadPolygonsAndAverageTheVerticesOfALandmark) {
  Json points = wedge_points;
  points["left_mouth"] = {0, 2};
  const std::vector<Mesh> meshes = read({wedge, wedge}, Json::array({wedge_points, points}));
  EXPECT_THAT(meshes.at(0).triangles, ElementsAre(ElementsAre(0, 2, 1), ElementsAre(0, 1, 3)));
  EXPECT_EQ(meshes.at(1).landmarks.at("left_mouth"), Position(-1.5, -1.5, 1));
}

TEST(Meshes, ReadFilesAsOtherProgramsSaveThem) {
  const Mesh clean = read(wedge).at(0);
  for (const std::string& text :
       {"\xEF\xBB\xBF" + wedge,
        std::string("# head\r\nmtllib absent.mtl\r\nv\t-3 0 0 1 1 1\r\nv 3e0 0 0\r\nv 0 -3 2\r\n"
                    "v 0 4 0\r\nvt 0 0\r\ng face\r\nusemtl skin\r\nf -4/1 -2/1 -3/1 -1/1")}) {
    EXPECT_EQ(read(text).at(0).vertices, clean.vertices);
    EXPECT_EQ(read(text).at(0).triangles, clean.triangles);
  }
}

TEST(Meshes, NameWhatIsWrongWithAFile) {
  for (const auto& fault : std::map<std::string, std::string>{
           {"head.obj", "mesh 2: 'head.obj' has no faces"},
           {wedge + "f 1 2 5", "vertex 5, but there are 4"},
           {wedge + "f 1 2 -9", "mesh 2"},
           {wedge + "f 0 1 2", "not a valid OBJ file"},
           {wedge + "v 0,5 1 2", "line 6"},
           {wedge + "v 1 2", "line 6"},
           {wedge + "v 1 2 nan", "line 6"},
           {wedge + "v 1 2 1e99", "vertex 5"},
           {"v -3 0 0\nv 3 0 0\nv 0 -3 -2\nf 1 2 3", "looks along +z"}}) {
    EXPECT_THAT([&] { read({wedge, fault.first}); }, fails_with(fault.second));
  }
}

TEST(Meshes, NameWhatIsWrongWithTheOptions) {
  for (const auto& fault : std::map<std::string, std::string>{
           {"null", "'mesh_landmarks' is missing"},
           {"[{}, {}]", "one such object for each mesh"},
           {R"({"left_eye": 0, "right_eye": 1})", "lacks nose_tip"},
           {R"({"left_eye": 4})", "a number from 0 to 3"},
           {R"({"left_eye": []})", "names no vertex"},
           {R"({"chin": 0})", "unknown landmark 'chin'"},
           {R"({"left_eye": 1, "right_eye": 0, "nose_tip": 2})", "left_eye at a smaller x"}}) {
    EXPECT_THAT([&] { read(wedge, Json::parse(fault.first)); }, fails_with(fault.second));
  }
  EXPECT_THAT([] { read(nullptr); }, fails_with("'meshes' is missing"));
  EXPECT_THAT([] { read({wedge, nullptr}); }, fails_with("OBJ files' text"));
}

}  // namespace
}  // namespace face::methods
