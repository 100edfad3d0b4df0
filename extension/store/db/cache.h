// What a connection remembers between calls. It is reached only through a Snapshot.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "store/db/bounded_map.h"
#include "store/db/session.h"
#include "store/scoring/template_cache.h"
#include "vision/chip.h"
#include "vision/detect.h"

namespace face::store {

struct GalleryBlocks;
struct Model;
struct Strangers;

struct Cache {
  // Eighths of Config::cache_megabytes.
  enum Share {
    models_share = 1,
    chips_share = 1,
    templates_share = 1,
    search_share = 5,
    whole = 8
  };

  struct CachedChip {
    uint64_t signature = 0;
    vision::ChipParts parts;
    std::shared_ptr<const vision::Chip> chip;
  };

  struct CachedMeasurements {
    int64_t signature = 0;
    std::shared_ptr<vision::Measurements> measurements;
    size_t saved = 0;  // how many of them the database has
  };

  // The last answer of choose_model(), which a scalar function asks for on every row.
  struct Choice {
    std::string method;
    std::optional<std::string> name;
    std::shared_ptr<const Model> model;
  };

  std::optional<uint64_t> token;
  int64_t images_stamp = 0;
  int64_t models_stamp = 0;
  bool unknown_networks = false;  // the setting that the models were loaded under
  uint64_t next_model_serial = 0;

  Choice last_choice;
  std::map<std::string, std::shared_ptr<const Model>, std::less<>> default_models;  // by method
  BoundedMap<std::string, std::shared_ptr<const Model>> models;
  std::set<std::string> loaded_models;  // also those that have been evicted since
  std::shared_ptr<const vision::Detector> detector;
  BoundedMap<int64_t, CachedChip> chips;
  BoundedMap<int64_t, CachedMeasurements> measurements;
  TemplateCache templates;
  // By model serial, probe view and gallery name.
  BoundedMap<std::string, std::shared_ptr<GalleryBlocks>> galleries;
  std::map<std::pair<std::string, uint64_t>, std::shared_ptr<const Strangers>> strangers;
  // By gallery, claimed subject, model serial and rate; until anything changes.
  std::map<std::tuple<std::optional<std::string>, std::optional<std::string>, uint64_t, double>,
           double>
      thresholds;
};

}  // namespace face::store
