// The methods by name, and loading a model of any of them.
#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "methods/names.h"
#include "training/trainer.h"

namespace face::methods {

// Throws Error, listing the methods, for an unknown name.
const Method& find_method(std::string_view name);

// Throws Error for an unknown method or a bad option. It reads no model that the options name.
inline void check_request(const TrainingRequest& request) {
  checked_settings(find_method(request.method), request.options);
}

// Throws Error for a blob that is damaged, or is no verifier's.
std::shared_ptr<const Verifier> load_verifier(ByteView blob, const Permissions& permissions);

}  // namespace face::methods
