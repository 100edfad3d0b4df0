#include "methods/framework/recipe.h"

#include <algorithm>
#include <limits>

#include "methods/framework/compiled_model.h"
#include "methods/framework/trainer.h"

namespace face::methods {
namespace {

std::vector<Setting> common_settings(const Recipe& recipe) {
  std::vector<Setting> settings = {
      flag_setting("contrast", false, Tuned::yes),
      flag_setting("mirror", false),
      points_setting(3),
      rank_setting(128),
      integer_setting("seed", 0, 0, std::numeric_limits<int>::max()),
      flag_setting("tune", true),
      flag_setting("calibrate", true),
      {"pairs", "null", {}, check_pairs_option},
  };
  if (!recipe.pools_views) settings.push_back(flag_setting("shift", false));
  return settings;
}

class RecipeMethod final : public Method {
 public:
  explicit RecipeMethod(Recipe recipe) : recipe_(std::move(recipe)) {
    // The common settings go first: the best of the others depends on the crops.
    std::vector<Setting> settings = common_settings(recipe_);
    std::erase_if(settings, [&](const Setting& common) {
      return std::ranges::count(recipe_.settings, common.name, &Setting::name) > 0;
    });
    recipe_.settings.insert(recipe_.settings.begin(), settings.begin(), settings.end());
  }

  std::string_view name() const override { return recipe_.name; }

  void check_request(const TrainingRequest& request) const override {
    std::vector<std::string_view> names(recipe_.settings.size());
    std::ranges::transform(recipe_.settings, names.begin(), &Setting::name);
    std::ranges::sort(names);
    request.options.allow_only(names);
    for (const Setting& setting : recipe_.settings) setting.check(request.options);
  }

  bool trains_on_colour(const TrainingRequest& /*request*/) const override { return false; }

  Bytes train(const TrainingRequest& request, std::span<const Sample> samples,
              Job& job) const override {
    return train_recipe(recipe_, request.options, samples, job);
  }

  std::shared_ptr<const Verifier> load(const ModelInfo& /*info*/, ByteReader& payload,
                                       const Permissions& /*permissions*/) const override {
    return make_verifier(recipe_, CompiledModel::read(payload, recipe_));
  }

 private:
  Recipe recipe_;
};

}  // namespace

Index feature_count(const Recipe& recipe) {
  const vision::CropLayout& layout = recipe.crop;
  return std::ssize(recipe.features(
      {layout.width, layout.height, std::vector<float>(size_t(layout.width) * layout.height)}));
}

std::unique_ptr<const Method> make_method(Recipe recipe) {
  return std::make_unique<const RecipeMethod>(std::move(recipe));
}

}  // namespace face::methods
