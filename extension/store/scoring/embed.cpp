#include "store/scoring/embed.h"

#include "store/images/measurements.h"

namespace face::store {

std::vector<Image> read_images(Snapshot& snapshot, std::span<const int64_t> ids,
                               const methods::Needs& needs) {
  std::vector<Image> images;
  std::vector<Image*> photos;
  images.reserve(ids.size());
  for (const int64_t id : ids) {
    Image& image = images.emplace_back(read_image(snapshot.database, id));
    if (needs.photo) recall_measurements(snapshot, image);
    if (needs.photo && !needs.met_by(image)) photos.push_back(&image);
  }
  for_each_chip(snapshot, photos, needs.parts,
                [&](size_t i, const Chip& chip) { photos[i]->chip = chip; });
  return images;
}

const methods::VectorSource& vector_source_of(const Model& model) {
  const auto* source = dynamic_cast<const methods::VectorSource*>(&model.verifier->source());
  if (source == nullptr) {
    throw Error("model {} is a {} model; expected embedding", quote(model.name), model.method);
  }
  return *source;
}

std::vector<Embedded> embed_images(Snapshot& snapshot, const Model& model,
                                   std::span<const int64_t> ids) {
  constexpr size_t batch = 256;  // which bounds the chips in memory
  const methods::VectorSource& source = vector_source_of(model);
  const methods::Needs needs = source.needs();
  std::vector<Embedded> embedded(ids.size());
  for (size_t first = 0; first < ids.size(); first += batch) {
    const std::vector<Image> images =
        read_images(snapshot, ids.subspan(first, std::min(batch, ids.size() - first)), needs);
    snapshot.session.job().for_each(images.size(), [&](size_t i) {
      if (!needs.met_by(images[i])) return;
      embedded[first + i] = {
          source.unit_vector(images[i]),
          !needs.photo || methods::ReferenceRule().judge({images[i], needs.parts}).flaw.empty()};
    });
  }
  return embedded;
}

}  // namespace face::store
