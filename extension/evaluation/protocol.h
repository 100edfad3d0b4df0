// A protocol before it is stored: its images go by name.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace face::evaluation {

inline constexpr const char* only_fold = "all";

// Images that share a role. They are given by name, so may come from an earlier import.
struct Members {
  std::string fold;
  std::string split;  // eval or dev
  std::string role;   // world, gallery or probe
  std::vector<std::string> images;
  std::string origin;
};

// Listed trials: each of `gallery` against each of `probes`.
struct Pairs {
  std::string fold;
  std::string split;
  std::vector<std::string> gallery;
  std::vector<std::string> probes;
  std::string origin;
};

// The attribute of an image that is another scan of a stored photograph: that image's name.
inline constexpr const char* copy_attribute = "copy_of";

// Images of one subject that are compared as one.
struct ListedTemplate {
  std::string name;
  std::string role;  // gallery or probe
  std::vector<std::string> images;
  std::vector<std::string> media;  // of each image: the video that it is a frame of, or empty
  std::string origin;
};

// A listed trial, by places in TemplateSet::templates. There may be many millions.
struct TemplatePair {
  uint32_t probe;
  uint32_t gallery;
  int8_t genuine;  // as the list claims, or -1
};

// One split of one fold. Templates are in order of name, and pairs in order and without repeats.
struct TemplateSet {
  std::string fold;
  std::string split;
  std::vector<ListedTemplate> templates;
  std::vector<TemplatePair> pairs;  // none: each probe meets the whole gallery
};

struct Protocol {
  std::string name;
  bool closed_set = false;
  // A published list, of which the user may hold a part: absent images are reported, and join the
  // protocol when they are imported. Otherwise an absent image is an error.
  bool may_lack_images = false;
  std::vector<Members> members;
  std::vector<Pairs> pairs;
  std::vector<TemplateSet> template_sets;
  // Each fold's world set is the other folds' pairs, without the people whom it tests.
  bool trains_on_other_folds = false;
  // The world set is the publisher's, and may hold probes.
  bool has_published_world = false;
};

}  // namespace face::evaluation
