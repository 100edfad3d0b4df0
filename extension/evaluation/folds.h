// Reading a protocol: what each fold trains on, and what it compares.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "store/db/database.h"

namespace face::evaluation {

using store::Database;
using store::Statement;

// One side of a trial: an image, or several of one subject that are compared as one.
struct Sample {
  std::string name;  // of a template
  std::string subject;
  std::string pose;  // empty unless its images have one, and the same
  std::vector<int64_t> images;
  std::vector<double> weights;  // the frames of one video share a weight of 1
};

// The trials of one split of one fold. Ids are in rising order.
struct FoldSplit {
  std::string split;
  std::vector<int64_t> gallery;
  std::vector<int64_t> probes;
  // (probe, gallery image), sorted; empty if every probe meets every gallery image.
  std::vector<std::pair<int64_t, int64_t>> listed;
  // The images with the role 'gallery'. A subject with several is claimed once, on their mean.
  std::vector<int64_t> enrolled;
  // In order of name. If there are any, `gallery` and `probes` are their images.
  std::vector<Sample> gallery_templates;
  std::vector<Sample> probe_templates;

  bool has_templates() const { return !probe_templates.empty(); }

  // Of both sides.
  std::vector<int64_t> images() const {
    std::vector<int64_t> ids = gallery;
    ids.append_range(probes);
    return ids;
  }
};

struct ProtocolFold {
  std::string protocol;
  std::string name;
  bool closed_set = false;
  std::vector<int64_t> world;
  std::vector<FoldSplit> splits;
};

// Throws Error for an image whose subject is not known.
std::string subject_of(Database& database, int64_t id);
std::set<std::string> subjects_of(Database& database, const std::vector<int64_t>& ids);

// Each image alone.
std::vector<Sample> samples_of(Database& database, const std::vector<int64_t>& ids);

// Tells which images are scans of one photograph.
class Originals {
 public:
  explicit Originals(Database& database);

  // The image itself, unless it is the copy of another.
  int64_t of(int64_t id) const {
    const auto found = originals_.find(id);
    return found == originals_.end() ? id : found->second;
  }

 private:
  std::map<int64_t, int64_t> originals_;
};

// Those that have trials. Throws Error for an unknown protocol, or one without any.
std::vector<std::string> fold_names(Database& database, std::string_view protocol);

ProtocolFold read_fold(Database& database, std::string_view protocol, std::string_view name);

}  // namespace face::evaluation
