// JSON text from users, and the option objects that SQL functions take.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <nlohmann/json_fwd.hpp>

namespace face {

using Json = nlohmann::json;

inline constexpr int max_json_depth = 32;

// Throws Error for malformed or too deeply nested text. `what` names it in the message.
Json parse_json(std::string_view text, std::string_view what);

// Compact. Bytes that are not UTF-8 are replaced, since names may hold any.
std::string dump_json(const Json& value);

// An immutable JSON object with checked access. A getter gives nothing for an absent or null
// option, and throws Error naming the option, its value and what was expected for a wrong one.
class Options {
 public:
  Options();
  explicit Options(Json object);
  static Options parse(std::string_view text);

  // Throws Error, listing `names`, if any other option is present.
  void allow_only(const std::vector<std::string_view>& names) const;

  const Json* find(std::string_view name) const;
  bool has(std::string_view name) const { return find(name) != nullptr; }

  // Takes 0 and 1 too, which is how json_object() writes a truth value.
  std::optional<bool> flag(std::string_view name) const;
  std::optional<double> number(std::string_view name, double lowest, double highest) const;
  std::optional<int64_t> integer(std::string_view name, int64_t lowest, int64_t highest) const;
  std::optional<std::string> text(std::string_view name) const;
  std::optional<std::string> choice(std::string_view name,
                                    const std::vector<std::string_view>& choices) const;

  // A copy with one option set to the value written as `json`.
  Options with(std::string_view name, std::string_view json) const;
  std::string dump() const;

  [[noreturn]] void reject(std::string_view name, std::string_view expected) const;

 private:
  std::shared_ptr<const Json> object_;
};

}  // namespace face
