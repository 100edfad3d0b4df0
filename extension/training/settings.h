// A method's options: how they are declared, and their values during one training.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "model/pair_model.h"
#include "support/options.h"

namespace face::methods {

struct Setting {
  std::string_view name;
  std::string fixed;  // JSON: the value unless it is given or tuned
  // JSON: what cross-validation may choose, in order, with `fixed` among them; or empty. The search
  // walks away from `fixed` for as long as that helps.
  std::vector<std::string> candidates;
  std::function<void(const Options&)> check;  // throws Error if the option is given and wrong
  bool recorded = true;  // false keeps a bulky value out of the resolved options
  // Optional: a flag's value unless it is given, where that depends on the other options given.
  bool (*implied)(const Options&) = nullptr;
};

enum class Tuned : bool { no, yes };

Setting number_setting(std::string_view name, double fixed, double lowest, double highest,
                       const std::vector<double>& candidates = {});
Setting integer_setting(std::string_view name, int fixed, int lowest, int highest,
                        const std::vector<int>& candidates = {});
Setting flag_setting(std::string_view name, bool fixed, Tuned tuned = Tuned::no);
// One of our additions to a paper's method, which decisions need. It is on unless `calibrate` is
// off, which so gives the paper's own score.
Setting addition_setting(std::string_view name);
// The first choice is the fixed one.
Setting choice_setting(std::string_view name, const std::vector<std::string_view>& choices,
                       Tuned tuned = Tuned::no);
// An array of distinct whole numbers, or a single one.
Setting integers_setting(std::string_view name, const std::vector<int>& fixed, int lowest,
                         int highest);
// Two that every method has, for one that wants other values.
Setting rank_setting(int fixed, const std::vector<int>& candidates = {});
Setting points_setting(int fixed, const std::vector<int>& candidates = {});
// One that has no value unless it is given.
Setting free_setting(std::string_view name, std::function<void(const Options&)> check);

// `learnt`: a report in the resolved options, which is ignored so that they can be passed back.
Setting report_setting();

// `rule`: product, sum, min or max.
Setting rule_setting();

// A checked value for every setting that a method has.
class Settings {
 public:
  explicit Settings(Options values) : values_(std::move(values)) {}

  double number(std::string_view name) const;
  int integer(std::string_view name) const;
  bool flag(std::string_view name) const;
  std::string choice(std::string_view name) const;
  std::vector<int> integers(std::string_view name) const;
  Rule rule() const;

  const Options& options() const { return values_; }

 private:
  const Json& value(std::string_view name) const;

  Options values_;
};

}  // namespace face::methods
