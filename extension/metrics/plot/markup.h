// Users' text in SVG and HTML.
#pragma once

#include <string>
#include <string_view>

namespace face::metrics {

// Safe as an element's content and in a quoted attribute. What XML cannot hold at all, a control
// character or a byte that is not UTF-8, becomes U+FFFD.
std::string escape_markup(std::string_view text);

}  // namespace face::metrics
