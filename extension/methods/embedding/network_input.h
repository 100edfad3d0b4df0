// The options that say what a recogniser takes: `input`, a well-known convention, and `size`,
// `channels`, `mean`, `scale` and `anchors`, which each overrule a part of it.
#pragma once

#include <optional>
#include <string_view>

#include "support/options.h"
#include "vision/networks/recogniser.h"

namespace face::methods {

// Throws Error for an unknown option or a wrong value.
void check_input_options(const Options& options);

std::optional<std::string_view> first_input_option(const Options& options);

// The options of a `published` network, or else the given ones. With the wrong input a network may
// still run, and be merely inaccurate: so it is never guessed.
Options resolved_input(const Options& given, const vision::PublishedNetwork* published);

vision::InputConvention convention_of(const Options& input, const vision::NetworkOutline& outline);

}  // namespace face::methods
