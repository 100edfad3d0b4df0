#include "methods/embedding/network_input.h"

#include <algorithm>

#include <nlohmann/json.hpp>

#include "support/error.h"

namespace face::methods {
namespace {

using vision::InputConvention;

const std::vector<std::string_view> input_options = {"input", "size",  "channels",
                                                     "mean",  "scale", "anchors"};

bool is_list_of_numbers(const Json& value, size_t count) {
  return value.is_array() && value.size() == count &&
         std::all_of(value.begin(), value.end(), [](const Json& number) {
           return number.is_number() && std::abs(number.get<double>()) <= 1e4;
         });
}

// One number for all, or a list of one each.
template <typename Number, size_t Count>
void read_each(const Options& options, std::string_view name, std::array<Number, Count>& numbers) {
  const Json* value = options.find(name);
  if (value == nullptr) return;
  const Json list = value->is_number() ? Json(Count, *value) : *value;
  if (!is_list_of_numbers(list, Count)) {
    options.reject(name, fmt::format("a number up to 10000, or an array of {}", Count));
  }
  numbers = list.get<std::array<Number, Count>>();
}

void read_anchors(const Options& options, vision::Anchors& anchors) {
  const Json* points = options.find("anchors");
  if (points == nullptr) return;
  for (size_t i = 0; i < anchors.size(); ++i) {
    if (!points->is_array() || points->size() != anchors.size() ||
        !is_list_of_numbers((*points)[i], 2)) {
      options.reject("anchors", "five points [x, y] in the crop: eyes, nose tip, mouth corners");
    }
    anchors[i] = {(*points)[i][0], (*points)[i][1]};
  }
}

}  // namespace

void check_input_options(const Options& options) {
  options.allow_only(input_options);
  convention_of(options, {});
}

std::optional<std::string_view> first_input_option(const Options& options) {
  const auto found =
      std::ranges::find_if(input_options, [&](auto name) { return options.has(name); });
  return found != input_options.end() ? std::optional(*found) : std::nullopt;
}

Options resolved_input(const Options& given, const vision::PublishedNetwork* published) {
  if (published == nullptr) {
    if (given.has("input") || (given.has("channels") && given.has("scale"))) return given;
    throw Error(
        "a recognition network that is not a published one needs the option 'input': sface if it "
        "takes levels from 0 to 255, or arcface if from -1 to 1; or else 'channels' and 'scale'");
  }
  // Intel gives its anchors as shares of the side, which is 128.
  Options own = Options::parse(published->name == "sface" ? R"({"input": "sface"})" : R"(
      {"size": 128, "channels": "bgr", "scale": 1, "anchors":
       [[40.393, 59.081], [87.375, 59.081], [64.033, 81.985], [44.732, 105.56], [83.64, 105.56]]})");
  for (const std::string_view name : input_options) {
    if (given.has(name) && !(own.has(name) && *own.find(name) == *given.find(name))) {
      given.reject(name, fmt::format("none, since this network is {}, whose input is {}",
                                     published->name, own.dump()));
    }
  }
  return own;
}

InputConvention convention_of(const Options& input, const vision::NetworkOutline& outline) {
  InputConvention convention = input.choice("input", {"sface", "arcface"}) == "arcface"
                                   ? InputConvention::arcface()
                                   : InputConvention();
  std::array size = {outline.width > 0 ? outline.width : convention.width,
                     outline.height > 0 ? outline.height : convention.height};
  read_each(input, "size", size);
  const auto [width, height] = size;
  if (std::min(width, height) < InputConvention::shortest_side ||
      std::max(width, height) > InputConvention::longest_side) {
    throw Error("the network's input is {} x {}; expected sides of {} to {} pixels", width, height,
                InputConvention::shortest_side, InputConvention::longest_side);
  }
  if ((outline.width > 0 && width != outline.width) ||
      (outline.height > 0 && height != outline.height)) {
    input.reject("size", fmt::format("the network's own, [{}, {}]", outline.width, outline.height));
  }
  convention.width = width;
  convention.height = height;
  convention.levels.interleaved = outline.interleaved;
  convention.levels.blue_first = input.choice("channels", {"rgb", "bgr"}) == "bgr";
  read_each(input, "mean", convention.levels.mean);
  read_each(input, "scale", convention.levels.scale);
  convention.anchors = vision::arcface_anchors(width, height);
  read_anchors(input, convention.anchors);
  if (!convention.is_valid()) {
    input.reject("anchors", "pixels of the crop, with the left eye first and the mouth below it");
  }
  return convention;
}

}  // namespace face::methods
