#include "methods/registry.h"

#include <fmt/format.h>

#include "methods/kim_kittler/recipes.h"
#include "methods/lucey_chen/recipes.h"
#include "support/error.h"

namespace face::methods {

// Each is defined in the file of its name.
Recipe patch_whole();
Recipe dense();
Method fusion();
Method embedding();

namespace {

const std::vector<Method>& all_methods() {
  static const std::vector<Method> methods = [] {
    std::vector<Method> list;
    for (const auto recipe : {transformed, coefficient, joint, differential, differential_patch,
                              patch_whole, pca_lda, pca_lm_lda, llda, gda, lut3d, dense}) {
      list.push_back(make_method(recipe()));
    }
    list.insert(list.end(), {fusion(), embedding()});
    return list;
  }();
  return methods;
}

}  // namespace

std::vector<std::string_view> method_names() {
  std::vector<std::string_view> names;
  for (const Method& method : all_methods()) names.push_back(method.name);
  return names;
}

const Method& find_method(std::string_view name) {
  for (const Method& method : all_methods()) {
    if (method.name == name) return method;
  }
  throw Error("unknown method {}; expected one of: {}", quote(name),
              fmt::join(method_names(), ", "));
}

std::shared_ptr<const Verifier> load_verifier(ByteView blob, const Permissions& permissions) {
  auto [info, payload] = open_model(blob);
  if (info.kind != ModelKind::verifier) throw Error("it finds faces and cannot compare them");
  const Method& method = find_method(info.method);
  if (info.features != method.features) {
    throw Error(
        "it was trained on version {} of the features of {}, and this sqlite-face computes "
        "version {}; train it again",
        info.features, method.name, method.features);
  }
  auto verifier = std::make_shared<const Verifier>(method.load(payload, permissions));
  payload.require_end();
  return verifier;
}

}  // namespace face::methods
