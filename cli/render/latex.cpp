#include "cli/render/latex.h"

#include <fmt/format.h>

#include "cli/render/table.h"

namespace face::report {
namespace {

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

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

std::string line_of(const Row& row) {
  std::vector<std::string> cells(row.size());
  std::transform(row.begin(), row.end(), cells.begin(), cell_code);
  return fmt::format("    {} \\\\\n", fmt::join(cells, " & "));
}

}  // namespace

std::string latex_table(const Table& table) {
  std::string alignment;
  Row headings;
  for (const Column& column : table.columns) {
    alignment += column.is_label ? 'l' : 'r';
    headings.emplace_back(column.heading);
  }
  std::string body;
  for (const Row& row : table.rows) body += line_of(row);
  return fmt::format(R"(% Needs \usepackage{{booktabs}}
\begin{{table}}
  \centering
  \caption{{{}}}
  \begin{{tabular}}{{{}}}
    \toprule
{}    \midrule
{}    \bottomrule
  \end{{tabular}}
\end{{table}}
)",
                     escape(table.caption), alignment, line_of(headings), body);
}

}  // namespace face::report
