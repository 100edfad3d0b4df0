// What the report and the pages of `show` share.
#pragma once

#include <string>
#include <string_view>

#include <fmt/format.h>

#include "cli/render/base64.h"
#include "metrics/plot/markup.h"

namespace face::cli {

// A page that needs no other file, and on which a browser runs no script.
inline std::string whole_page(std::string_view title, std::string_view style,
                              std::string_view body) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<title>{0}</title>
<style>{1}</style>
<h1>{0}</h1>
{2}</html>
)",
                     metrics::escape_markup(title), style, body);
}

// `jpeg` is empty for an image that is only a vector.
inline std::string picture_html(ByteView jpeg, std::string_view description = "") {
  if (jpeg.empty()) return R"(<span class="absent">no photo</span>)";
  return fmt::format(R"(<img alt="{}" loading="lazy" src="data:image/jpeg;base64,{}">)",
                     metrics::escape_markup(description), base64(jpeg));
}

}  // namespace face::cli
