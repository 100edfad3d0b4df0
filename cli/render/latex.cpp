#include "cli/render/latex.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "cli/render/table.h"

namespace face::report {
namespace {

bool is_among(char letter, std::string_view letters) { return letters.contains(letter); }

std::string escape(std::string_view text) {
  static const std::map<char, std::string_view> commands = {
      {'\\', "\\textbackslash{}"}, {'~', "\\textasciitilde{}"}, {'^', "\\textasciicircum{}"},
      {'<', "\\textless{}"},       {'>', "\\textgreater{}"},    {'|', "\\textbar{}"},
      {'"', "\\texttt{\\char34}"}, {'`', "\\textasciigrave{}"}};
  std::string escaped;
  for (const char letter : cli::printable(text)) {
    // At a row's start, these would be read as options of the line break before it.
    if (escaped.find_first_not_of(' ') == std::string::npos && is_among(letter, "[*("))
      escaped += "{}";
    if (escaped.ends_with(letter) && is_among(letter, "-',")) escaped += "{}";  // a ligature
    if (is_among(letter, "#$%&_{}")) escaped += '\\';
    const auto command = commands.find(letter);
    escaped += command != commands.end() ? command->second : std::string_view(&letter, 1);
  }
  return escaped;
}

std::string cell_code(const Cell& cell) {
  const std::string text = cell_text(cell);
  const bool is_negative = !std::holds_alternative<std::string>(cell) && text.starts_with('-');
  return is_negative ? "$-$" + escape(text.substr(1)) : escape(text);
}

std::string line_of(const std::vector<std::string>& cells) {
  return fmt::format("    {} \\\\\n", fmt::join(cells, " & "));
}

std::string body_of(const Table& table) {
  std::string body;
  for (size_t row = 0; row < table.rows.size(); ++row) {
    std::vector<std::string> cells;
    for (const Cell& cell : table.rows[row]) {
      const bool is_bold = is_best(table, row, cells.size());
      cells.push_back(is_bold ? "\\textbf{" + cell_code(cell) + '}' : cell_code(cell));
    }
    body += line_of(cells);
  }
  return body;
}

std::string label_line(const std::string& label) {
  const auto is_safe = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || is_among(letter, ":-_./");
  };
  if (!std::ranges::all_of(label, is_safe))
    throw Error("the label is {}; expected letters, digits and any of :-_./", quote(label));
  return label.empty() ? "" : fmt::format("  \\label{{{}}}\n", label);
}

}  // namespace

std::string latex_table(const Table& table, const std::string& label) {
  std::string alignment;
  std::vector<std::string> headings;
  for (const Column& column : table.columns) {
    alignment += column.is_label ? 'l' : 'r';
    headings.push_back(escape(column.heading));
  }
  std::string caption = table.caption;
  for (const std::string& note : table.notes) caption += ' ' + note;
  std::string comments;
  for (const std::string& line : table.provenance) comments += "% " + cli::printable(line) + '\n';
  return fmt::format(R"(% Needs \usepackage{{booktabs}}
{}\begin{{table}}
  \centering
  \caption{{{}}}
{}  \begin{{tabular}}{{{}}}
    \toprule
{}    \midrule
{}    \bottomrule
  \end{{tabular}}
\end{{table}}
)",
                     comments, escape(caption), label_line(label), alignment, line_of(headings),
                     body_of(table));
}

}  // namespace face::report
