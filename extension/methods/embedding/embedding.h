// The method `embedding`: compares the vectors of a recognition network, run here or elsewhere.
#pragma once

#include <memory>

#include "methods/method.h"

namespace face::methods {

std::unique_ptr<const Method> embedding_method();

}  // namespace face::methods
