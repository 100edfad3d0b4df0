#include "loader/formats/pattern.h"

#include <algorithm>
#include <cctype>

#include <re2/re2.h>

#include "support/error.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

// `repeat` is + for the longest reading and +? for the shortest.
std::string to_expression(const std::string& pattern, std::string_view repeat,
                          std::vector<std::string>& fields) {
  static const Regex field(R"(\{(\w+)(?::([1-9]\d?)?(d)?)?\})");
  std::string expression = "(?:.*?/)??";
  fields.clear();
  for (size_t at = 0; at < pattern.size(); ++at) {
    const unsigned char letter = pattern[at] == '\\' ? '/' : pattern[at];
    if (letter == '{' || letter == '}') {
      const size_t end = std::min(pattern.find('}', at), pattern.size() - 1);
      const auto parts = field.match(pattern.substr(at, end - at + 1));
      if (!parts) {
        throw Error(
            "the pattern has {}; expected a field such as {{subject}}, {{subject:3}} or {{shot:d}}",
            quote(pattern.substr(at, end - at + 1)));
      }
      const std::string& width = (*parts)[1];
      fields.push_back(lower_case((*parts)[0]));
      expression += fmt::format("({}{})", (*parts)[2].empty() ? "[^/]" : "\\d",
                                width.empty() ? std::string(repeat) : "{" + width + "}");
      at = end;
    } else if (pattern.compare(at, 2, "**") == 0) {
      expression += ".*";
      ++at;
    } else if (letter == '*') {
      expression += "[^/]*";
    } else {
      if (std::ispunct(letter) != 0) expression += '\\';
      expression += static_cast<char>(letter);
    }
  }
  return expression;
}

}  // namespace

Regex::Regex(const std::string& expression) {
  RE2::Options options(RE2::Latin1);  // a file's name is any bytes
  options.set_case_sensitive(false);
  options.set_dot_nl(true);
  options.set_log_errors(false);
  compiled_ = std::make_shared<RE2>(expression, options);
  if (!compiled_->ok()) throw Error("the pattern cannot be used: {}", quote(compiled_->error()));
}

std::optional<std::vector<std::string>> Regex::match(const std::string& text) const {
  std::vector<re2::StringPiece> groups(1 + compiled_->NumberOfCapturingGroups());
  if (!compiled_->Match(text, 0, text.size(), RE2::ANCHOR_BOTH, groups.data(), std::ssize(groups)))
    return std::nullopt;
  return std::vector<std::string>(groups.begin() + 1, groups.end());
}

NamePattern::NamePattern(const std::string& pattern,
                         const std::vector<std::string>& required_fields)
    : pattern_(pattern) {
  for (const std::string_view repeat : {"+?", "+"})
    readings_.emplace_back(to_expression(pattern, repeat, fields_));
  for (const std::string& name : required_fields) {
    if (!std::ranges::contains(fields_, name))
      throw Error("the pattern {} lacks {{{}}}", quote(pattern), name);
  }
}

std::optional<NamePattern::Fields> NamePattern::match(const File& file) const {
  // The bare name comes first, so that a field at the end does not swallow the extension.
  const std::string bare = file.bare_path();
  for (const std::string& path : {bare, bare + file.extension, file.relative}) {
    if (auto fields = match(path)) return fields;
  }
  return std::nullopt;
}

std::optional<NamePattern::Fields> NamePattern::match(const std::string& path) const {
  const auto shortest = readings_.front().match(path);
  if (!shortest) return std::nullopt;
  const std::vector<std::string> longest = readings_.back().match(path).value();
  Fields fields;
  for (size_t i = 0; i < fields_.size(); ++i) {
    if ((*shortest)[i] != longest[i]) {
      throw Error(
          "in {}, {{{}}} may be {} or {}; narrow a field to digits, as in {{shot:d}}, or to a "
          "width, as in {{subject:3}}",
          quote(path), fields_[i], quote((*shortest)[i]), quote(longest[i]));
    }
    // A field that is named twice must read the same both times.
    if (fields.emplace(fields_[i], longest[i]).first->second != longest[i]) return std::nullopt;
  }
  return fields;
}

std::string NamePattern::description() const { return "named like " + quote(pattern_); }

}  // namespace face::loader
