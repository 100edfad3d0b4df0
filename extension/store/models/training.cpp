#include "store/models/training.h"

#include <algorithm>

#include "store/models/models.h"
#include "store/scoring/embed.h"

namespace face::store {

methods::TrainingRequest training_request(Snapshot& snapshot, std::string method, Options options,
                                          const ExtraModels* extra) {
  const auto is_extra = [extra](std::string_view name) {
    return extra != nullptr && extra->contains(name);
  };
  return {std::move(method), std::move(options), permissions_of(snapshot.session),
          [=, &database = snapshot.database](std::string_view name) {
            return is_extra(name) ? extra->find(name)->second : read_model(database, name);
          },
          [=, &database = snapshot.database](std::string_view name) {
            return is_extra(name) ? std::vector<std::string>() : trained_subjects(database, name);
          }};
}

Bytes train_model(Snapshot& snapshot, const methods::TrainingRequest& request,
                  std::vector<int64_t> image_ids) {
  methods::Trainer trainer(methods::find_method(request.method), request);
  std::ranges::sort(image_ids);
  image_ids.erase(std::unique(image_ids.begin(), image_ids.end()), image_ids.end());
  std::vector<Image> images = read_images(snapshot, image_ids, trainer.needs());
  Job job = snapshot.session.job();
  return std::move(trainer).train(std::move(images), job);
}

}  // namespace face::store
