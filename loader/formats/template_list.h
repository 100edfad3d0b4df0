// Templates, as rows of a protocol file give them, and the list of trials between them.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "loader/records.h"
#include "loader/text/rows.h"

namespace face::loader {

class TemplateDrafts {
 public:
  struct Member {
    std::string fold;
    std::string split;
    std::string role;  // empty: as the pairs use it
    std::string name;
    std::string image;
    std::string media;
  };

  void add(const Member& member, const Rows& rows);

  // The rows of `pairs`, if that is given, are two templates and perhaps whether they are of one
  // person. A header may name gallery_template, probe_template, genuine, fold and split.
  std::vector<TemplateSet> finish(const std::filesystem::path& pairs) &&;

 private:
  using Key = std::pair<std::string, std::string>;
  std::map<Key, std::map<Key, ListedTemplate>> drafts_;  // by fold and split, then name and role
};

}  // namespace face::loader
