#include "loader/formats/attribute_columns.h"

#include <set>

#include "loader/text/numbers.h"

namespace face::loader {
namespace {

// One padded cell, such as 007, shows that the column holds codes. Among numbers, NA and its like
// mean no value; among words they are words.
void convert_numbers(std::vector<ListedImage>& images, const std::string& key,
                     bool decimal_commas) {
  const auto typed = [&](const std::string& cell) {
    return decimal_commas || !cell.contains(',') ? to_attribute(cell) : Attribute(cell);
  };
  bool has_number = false;
  for (const ListedImage& image : images) {
    if (!image.attributes.contains(key)) continue;
    const auto& cell = std::get<std::string>(image.attributes.at(key));
    if (is_zero_padded(cell)) return;
    has_number = has_number || !std::holds_alternative<std::string>(typed(cell));
  }
  if (!has_number) return;
  for (ListedImage& image : images) {
    auto cell = image.attributes.extract(key);
    if (!cell || is_missing(std::get<std::string>(cell.mapped()))) continue;
    image.attributes[key] = typed(std::get<std::string>(cell.mapped()));
  }
}

void share_if_constant(Dataset& dataset, const std::string& key) {
  std::map<std::string_view, const Attribute*> values;
  for (const ListedImage& image : dataset.images) {
    const auto cell = image.attributes.find(key);
    if (cell == image.attributes.end()) continue;
    if (*values.emplace(image.subject, &cell->second).first->second != cell->second) return;
  }
  for (const auto& [subject, value] : values) dataset.subjects[std::string(subject)][key] = *value;
}

}  // namespace

void settle_attributes(Dataset& dataset, bool decimal_commas) {
  std::set<std::string> keys;
  for (const ListedImage& image : dataset.images) {
    for (const auto& [key, value] : image.attributes) keys.insert(key);
  }
  for (const std::string& key : keys) {
    convert_numbers(dataset.images, key, decimal_commas);
    share_if_constant(dataset, key);
  }
}

}  // namespace face::loader
