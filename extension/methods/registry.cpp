// The list of methods. Each is defined in the file of its name.
#include <fmt/format.h>

#include "methods/embedding/embedding.h"
#include "methods/framework/recipe.h"
#include "methods/fusion/fusion.h"
#include "methods/kim_kittler/recipes.h"
#include "methods/lucey_chen/recipes.h"
#include "methods/method.h"
#include "support/error.h"

namespace face::methods {

Recipe patch_whole();
Recipe dense();

namespace {

const std::vector<std::shared_ptr<const Method>>& all_methods() {
  static const std::vector<std::shared_ptr<const Method>> methods = {
      make_method(transformed()),
      make_method(coefficient()),
      make_method(joint()),
      make_method(differential()),
      make_method(differential_patch()),
      make_method(patch_whole()),
      make_method(pca_lda()),
      make_method(pca_lm_lda()),
      make_method(llda()),
      make_method(gda()),
      make_method(lut3d()),
      make_method(dense()),
      fusion_method(),
      embedding_method(),
  };
  return methods;
}

}  // namespace

std::vector<std::string_view> method_names() {
  std::vector<std::string_view> names;
  for (const auto& method : all_methods()) names.push_back(method->name());
  return names;
}

const Method& find_method(std::string_view name) {
  for (const auto& method : all_methods()) {
    if (method->name() == name) return *method;
  }
  throw Error("unknown method {}; expected one of: {}", quote(name),
              fmt::join(method_names(), ", "));
}

}  // namespace face::methods
