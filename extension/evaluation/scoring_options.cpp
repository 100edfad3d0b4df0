#include "evaluation/scoring_options.h"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace face::evaluation {
namespace {

const std::vector<std::string_view> pool_names = {"features", "scores", "max"};
const std::vector<std::string_view> norm_names = {"none", "z", "t", "s", "as"};

template <typename Choice>
std::optional<Choice> chosen(const Options& options, std::string_view option,
                             const std::vector<std::string_view>& names) {
  const std::optional<std::string> name = options.choice(option, names);
  if (!name) return std::nullopt;
  return static_cast<Choice>(std::ranges::find(names, *name) - names.begin());
}

}  // namespace

ScoringOptions::ScoringOptions(const Options& options)
    : pool(chosen<Pool>(options, "pool", pool_names)),
      norm(chosen<Norm>(options, "norm", norm_names).value_or(Norm::none)) {
  constexpr int64_t most = 1'000'000;
  norm_size = options.integer("norm_size", 2, most).value_or(norm_size);
  norm_top = options.integer("norm_top", 2, most).value_or(norm_top);
  if (options.has("norm_size") && norm == Norm::none)
    options.reject("norm", "z, t, s or as, since 'norm_size' is given");
  if (options.has("norm_top") && norm != Norm::as)
    options.reject("norm", "as, since 'norm_top' is given");
}

Options without_scoring_options(const Options& options) {
  Json rest = Json::parse(options.dump());
  for (const std::string_view name : ScoringOptions::names) rest.erase(std::string(name));
  return Options(std::move(rest));
}

Json resolved(const ScoringOptions& options) {
  Json values = Json::object();
  if (options.pool) values["pool"] = pool_names[static_cast<size_t>(*options.pool)];
  if (options.norm == Norm::none) return values;
  values["norm"] = norm_names[static_cast<size_t>(options.norm)];
  values["norm_size"] = options.norm_size;
  if (options.norm == Norm::as) values["norm_top"] = options.norm_top;
  return values;
}

}  // namespace face::evaluation
