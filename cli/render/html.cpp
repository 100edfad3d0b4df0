#include "cli/render/html.h"

#include <algorithm>

#include "cli/render/figures.h"
#include "cli/render/page_frame.h"
#include "evaluation/report/tables.h"
#include "metrics/plot/markup.h"

namespace face::report {
namespace {

using metrics::escape_markup;

constexpr std::string_view style_sheet =
#include "style.inc"
    ;

constexpr std::string_view definitions = R"(<h2>Definitions</h2>
<p class="small">A trial is accepted when its score is at least the threshold. The false match rate
(FMR) is the share of impostor trials accepted, and the false non-match rate (FNMR) the share of
genuine trials rejected; their mean is the half total error rate (HTER). The equal error rate (EER)
is where the straight line between neighbouring operating points has FMR = FNMR. FNMR at a given FMR
is the least at any threshold that does not exceed that FMR, and is left out where impostors are too
few to resolve it. Intervals are percentiles of {} bootstrap resamples of the subjects, in the
gallery and probe roles at once. FNIR and FPIR are the false negative and false positive
identification rates. Made by sqlite-face.</p>
)";

std::string cell_html(const Cell& cell, const Column& column) {
  std::string text = escape_markup(cell_text(cell));
  const bool is_text = std::holds_alternative<std::string>(cell);
  if (!is_text && text.starts_with('-')) text.replace(0, 1, "\u2212");
  if (const size_t bracket = text.find('['); !column.is_label && bracket != std::string::npos) {
    text = fmt::format("{}<small>{}</small>", text.substr(0, bracket), text.substr(bracket));
  }
  return text.empty() ? "\u2013" : text;
}

std::string_view class_of(const Column& column) {
  return column.is_label ? R"( class="label")" : "";
}

// Leading labels that repeat the row above's are left out, and a rule marks each change of run.
std::string row_html(const Table& table, size_t index) {
  const Row& row = table.rows[index];
  size_t repeated = 0;
  while (index > 0 && table.columns[repeated].is_label && repeated + 1 < row.size() &&
         cell_text(row[repeated]) == cell_text(table.rows[index - 1][repeated])) {
    ++repeated;
  }
  std::string html = index > 0 && repeated == 0 ? R"(<tr class="first">)" : "<tr>";
  for (size_t i = 0; i < row.size(); ++i) {
    html += fmt::format("<td{}>{}</td>", class_of(table.columns[i]),
                        i < repeated ? "" : cell_html(row[i], table.columns[i]));
  }
  return html + "</tr>\n";
}

std::string side_html(const MistakenFace& face) {
  return fmt::format(R"(<div title="{}">{}{}</div>)", escape_markup(face.image),
                     cli::picture_html(face.jpeg, face.image), escape_markup(face.subject));
}

class Page {
 public:
  explicit Page(const Report& report) : report_(report), shown_(sections_to_draw(report)) {
    for (const Section& section : report.sections)
      has_splits_ = has_splits_ || section.split != "eval";
  }

  std::string finish() && {
    add_lead();
    if (poses_of(shown_).size() > 1) add_table("poses");
    add_figures(figures_of_runs(shown_));
    if (shown_.size() == 1) add_figures(figures_of_one_run(*shown_.front()));
    add_table("summary", "Verification");
    add_table("comparison");
    add_table("tar");
    add_table("accuracy");
    add_table("transfer");
    if (has_several_protocols()) add_table("protocols");
    add_table("identification", "Identification");
    add_table("fnir");
    add_table("demographics", "Groups");
    add_table("inequity");
    for (const Section* section : shown_) add_run(*section);
    add_table("runs", "How the runs were got");
    body_ += fmt::format(definitions, metrics::Resampling().resamples);
    return cli::whole_page("Verification report", style_sheet, body_);
  }

 private:
  bool has_several_protocols() const {
    return std::ranges::any_of(shown_, [&](const Section* section) {
      return section->provenance.protocol != shown_.front()->provenance.protocol;
    });
  }

  void add_lead() {
    uint64_t trials = 0;
    for (const Section& section : report_.sections) {
      trials += section.overall().scored.total() + section.overall().failures.total();
    }
    const std::string runs = shown_.size() == 1 ? escape_markup(shown_.front()->run)
                                                : fmt::format("{} runs", shown_.size());
    body_ += fmt::format(
        "<p class=\"lead\">{}, {} trials.{}</p>\n", runs, cell_text(static_cast<int64_t>(trials)),
        has_splits_ ? " Figures show the evaluation split, where a run has one." : "");
  }

  void add_table(const std::string& name, std::string_view heading = {}) {
    Table table = table_kinds().at(name).for_people(report_);
    if (table.rows.empty()) return;
    for (const std::string& note : table.notes) table.caption += ' ' + note;
    if (!heading.empty()) body_ += fmt::format("<h2>{}</h2>\n", heading);
    body_ += fmt::format(
        "<p class=\"caption\"><b>Table {}.</b> {}</p>\n<div class=\"table\"><table>\n<thead><tr>",
        ++tables_, escape_markup(table.caption));
    for (const Column& column : table.columns) {
      body_ += fmt::format("<th{}>{}</th>", class_of(column), escape_markup(column.heading));
    }
    body_ += "</tr></thead>\n";
    for (size_t row = 0; row < table.rows.size(); ++row) body_ += row_html(table, row);
    body_ += "</table></div>\n";
  }

  void add_figure(std::string_view content, std::string_view caption, bool wide) {
    body_ +=
        fmt::format("<figure{}>{}<figcaption><b>Figure {}.</b> {}</figcaption></figure>\n",
                    wide ? R"( class="wide")" : "", content, ++figures_, escape_markup(caption));
  }

  void add_figures(const std::vector<Figure>& figures) {
    body_ += "<div class=\"figures\">\n";
    for (const auto& [name, chart, caption] : figures)
      add_figure(chart.svg(), caption, chart.width > chart.height);
    body_ += "</div>\n";
  }

  void add_mistakes(const std::vector<Mistake>& mistakes, std::string_view kind) {
    if (mistakes.empty()) return;
    std::string pairs;
    for (const auto& [score, gallery, probe] : mistakes) {
      pairs += fmt::format(R"(<div class="pair">{}{}<p>score {}</p></div>)", side_html(gallery),
                           side_html(probe), cell_html(score, {}));
    }
    add_figure(fmt::format(R"(<div class="pairs">{}</div>)", pairs),
               fmt::format("The worst {} at the threshold of the EER. In each pair the gallery "
                           "subject is on the left "
                           "and the probe on the right.",
                           kind),
               true);
  }

  void add_run(const Section& section) {
    if (shown_.size() == 1 && section.false_matches.empty() && section.false_non_matches.empty())
      return;
    body_ += fmt::format("<h2>{}</h2>\n", escape_markup(section.run));
    if (shown_.size() > 1) add_figures(figures_of_one_run(section));
    add_mistakes(section.false_matches, "false matches");
    add_mistakes(section.false_non_matches, "false non-matches");
  }

  const Report& report_;
  std::vector<const Section*> shown_;  // one for each run
  bool has_splits_ = false;
  std::string body_;
  int tables_ = 0;
  int figures_ = 0;
};

}  // namespace

std::string html_page(const Report& report) { return Page(report).finish(); }

}  // namespace face::report
