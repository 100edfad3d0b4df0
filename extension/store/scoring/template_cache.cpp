#include "store/scoring/template_cache.h"

#include "store/images/images.h"

namespace face::store {
namespace {

size_t bytes_in(const Encoded& encoded) {
  constexpr size_t place_in_cache = 160;
  size_t total = sizeof encoded + place_in_cache + bytes_of(encoded.templates).size();
  for (const auto& values : encoded.templates) total += bytes_of(values).size();
  return encoded.image ? total + bytes_held(*encoded.image) : total;
}

}  // namespace

const std::shared_ptr<Encoded>& TemplateCache::stored(Database& database, uint64_t model,
                                                      int64_t id, const Describe& describe) {
  const Key key{model, id, true};
  Entry* entry = entries_.find(key);
  if (entry != nullptr && entry->epoch == epoch_) return entry->encoded;
  Image image = read_image(database, id);
  const uint64_t signature = signature_of(image);
  if (entry == nullptr || entry->signature != signature) {
    const std::shared_ptr<Encoded> fresh = describe(std::move(image));
    entry = &entries_.put(key, {fresh, signature}, bytes_in(*fresh));
  }
  entry->epoch = epoch_;
  return entry->encoded;
}

std::shared_ptr<Encoded> TemplateCache::photo(uint64_t model, int64_t hash) {
  const Entry* entry = entries_.find({model, hash, false});
  return entry != nullptr ? entry->encoded : nullptr;
}

void TemplateCache::keep_photo(uint64_t model, const std::shared_ptr<Encoded>& encoded) {
  entries_.put({model, encoded->id, false}, {encoded}, bytes_in(*encoded));
}

void TemplateCache::measure(uint64_t model, const Encoded& encoded) {
  entries_.resize({model, encoded.id, encoded.is_stored}, bytes_in(encoded));
}

}  // namespace face::store
