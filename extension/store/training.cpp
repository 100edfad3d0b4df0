#include "store/training.h"

#include <algorithm>

#include "store/images.h"
#include "store/models.h"

namespace face::store {

methods::TrainingRequest training_request(Session& session, std::string method, Options options,
                                          const ExtraModels* extra) {
  const auto find_model = [&session, extra](std::string_view name) {
    const bool is_extra = extra != nullptr && extra->contains(name);
    return is_extra ? extra->find(name)->second : read_model(session.database, name);
  };
  return {std::move(method), std::move(options), permissions_of(session), find_model};
}

Bytes train_model(Session& session, const methods::TrainingRequest& request,
                  std::vector<int64_t> image_ids) {
  methods::check_request(request);
  std::ranges::sort(image_ids);
  image_ids.erase(std::unique(image_ids.begin(), image_ids.end()), image_ids.end());

  std::vector<ImageRecord> images;
  std::vector<const ImageRecord*> pointers;
  images.reserve(image_ids.size());
  pointers.reserve(image_ids.size());
  for (const int64_t id : image_ids) {
    pointers.push_back(&images.emplace_back(read_image(session.database, id)));
  }

  std::vector<methods::Sample> samples(images.size());
  for_each_face(session, pointers, methods::trains_on_colour(request),
                [&](size_t i, const std::shared_ptr<const vision::Face>& face) {
                  samples[i] = {images[i].subject, images[i].fingerprint, face};
                });
  images = {};
  Job job = session.job();
  return methods::train(request, samples, job);
}

}  // namespace face::store
