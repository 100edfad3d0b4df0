// What the registry knows of a method. Those that learn from registered crops do not implement this
// themselves: they write a Recipe (framework/recipe.h).
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "methods/model.h"

namespace face::methods {

class Method {
 public:
  virtual ~Method() = default;

  virtual std::string_view name() const = 0;

  // Each does for this method what the function of the same name in model.h does.
  virtual void check_request(const TrainingRequest& request) const = 0;
  virtual bool trains_on_colour(const TrainingRequest& request) const = 0;
  virtual Bytes train(const TrainingRequest& request, std::span<const Sample> samples,
                      Job& job) const = 0;

  // Reads and validates what train() wrote after the header (envelope.h).
  virtual std::shared_ptr<const Verifier> load(const ModelInfo& info, ByteReader& payload,
                                               const Permissions& permissions) const = 0;
};

// Throws Error, listing the methods, for an unknown name.
const Method& find_method(std::string_view name);

}  // namespace face::methods
