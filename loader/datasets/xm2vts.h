// XM2VTS: the frontal, darkened and profile sets, and the five-pose set.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "loader/formats/points.h"
#include "loader/records.h"

namespace face::loader {

struct Xm2vtsOptions {
  LandmarkOptions landmarks;
  std::string sides;    // whether 042_4_l1 is "darkened" or "profile"; empty: as its folders say
  std::string pattern;  // of the five-pose set, whose names are not published
  std::string frontal;  // that set's frontal {pose}; empty: the one that starts with F
  uint64_t seed = 0;    // of Kim & Kittler's three groups
};

Dataset read_xm2vts(const std::filesystem::path& root, const Xm2vtsOptions& options);

// Configuration 1 or 2 of the Lausanne protocol. With `darkened`, that set supplies the test
// probes.
Protocol lausanne_protocol(int configuration, bool darkened);

// xm2vts/042_3_2, or for the shots l1, l2, r1 and r2, xm2vts/darkened/042_l1.
std::string xm2vts_name(std::string_view subject, std::string_view shot);

}  // namespace face::loader
