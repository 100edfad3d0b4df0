// CMU PIE, its circulated MATLAB crops, and Multi-PIE.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "loader/formats/points.h"
#include "loader/records.h"

namespace face::loader {

struct PieOptions {
  LandmarkOptions landmarks;
  // Kim & Kittler name neither their cameras nor their flashes. The first of each is the gallery's.
  std::string set = "illum";
  std::vector<int> cameras = {27, 5, 29};
  std::vector<int> flashes = {11, 6, 8, 12, 20};
  uint64_t seed = 0;
  std::string pixel_order;  // of the crops: "columns" or "rows"; empty: as the faces suggest
};

Dataset read_pie(const std::filesystem::path& root, const PieOptions& options);

// c05 with its angles. Nothing for a number that is no camera's.
std::optional<vision::Pose> pie_camera(int camera);

bool is_pie_crops(const File& file);
void add_pie_crops(Dataset& dataset, const File& file, std::string_view pixel_order);

std::optional<ListedImage> recognise_multipie(const File& file);
void add_multipie_subjects(Dataset& dataset, std::span<const File> files);

}  // namespace face::loader
