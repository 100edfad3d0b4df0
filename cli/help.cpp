#include "cli/help.h"

#include <fmt/format.h>

#include "methods/names.h"

namespace face::cli {
namespace {

struct Help {
  std::vector<std::string> command;  // its words
  std::vector<std::string_view> examples;
  bool takes_method = false;
};

const std::vector<Help> helps = {
    {{}, {"demo", "init", "verify ada.jpg door.jpg", "train demo.db dense --default"}, true},
    {{"init"}, {"init faces.db"}},
    {{"verify"},
     {"verify ada.jpg door.jpg", "verify faces.db ada.jpg door.jpg --fmr 0.001",
      "verify faces.db staff door.jpg --subject ada"}},
    {{"enrol"}, {"enrol faces.db staff photos", "enrol faces.db staff ada.jpg --subject ada"}},
    {{"search"}, {"search faces.db staff door.jpg"}},
    {{"forget"}, {"forget faces.db ada"}},
    {{"import", "photos"}, {"import photos album.db photos"}},
    {{"cluster"}, {"cluster album.db"}},
    {{"show"}, {"show album.db -o people.html"}},
    {{"import", "folder"}, {"import folder faces.db photos"}},
    {{"import", "vectors"}, {"import vectors lfw.db vectors.npy --names names.txt"}},
    {{"import", "protocol"}, {"import protocol lfw.db pairs.txt --name lfw"}},
    {{"split"}, {"split demo.db thirds --folds 3"}},
    {{"train"}, {"train demo.db dense --default"}, true},
    {{"evaluate"}, {R"(evaluate demo.db demo pca_lda joint --options '{"tune": false}')"}, true},
    {{"report"}, {"report demo.db -o report.html", "report demo.db --table identification"}},
    {{"sql"}, {"sql demo.db 'SELECT verify_patch_whole(1, 3)'"}}};

std::string methods_help() {
  constexpr size_t width = 76;
  std::string text = "Methods:\n   ";
  for (const std::string_view name : methods::method_names()) {
    if (text.size() - text.rfind('\n') + name.size() > width) text += "\n   ";
    text += fmt::format(" {}", name);
  }
  return text +
         "\nTo learn from your own photos, start with dense. For a network's vectors, use "
         "embedding.\n\n";
}

}  // namespace

void add_help(CLI::App& program) {
  for (const auto& [words, examples, takes_method] : helps) {
    CLI::App* command = &program;
    for (const std::string& word : words) command = command->get_subcommand(word);
    const std::string own = command->get_footer();
    command->footer(fmt::format("{}{}{}Examples:\n    sqlite-face {}", own,
                                own.empty() ? "" : "\n\n", takes_method ? methods_help() : "",
                                fmt::join(examples, "\n    sqlite-face ")));
  }
}

}  // namespace face::cli
