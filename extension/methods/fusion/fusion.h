// The method `fusion`: combines any trained models, which it then contains (Kim & Kittler, 3.1).
#pragma once

#include <memory>

#include "methods/method.h"

namespace face::methods {

std::unique_ptr<const Method> fusion_method();

}  // namespace face::methods
