// Sorts the files by what they hold, and passes each to its reader.
#include "loader/scores/read.h"

#include <algorithm>
#include <list>
#include <set>

#include "loader/scores/file_names.h"
#include "loader/scores/join.h"
#include "loader/scores/layouts.h"
#include "loader/scores/lists.h"
#include "loader/scores/matrix.h"
#include "loader/scores/openbr.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& file, std::string_view extension) {
  return lower_case(file.extension().string()) == extension;
}

std::optional<std::string_view> split_named(std::string_view name) {
  if (name == "eval" || name == "dev") return name;
  const std::string word = lower_case(name);
  if (word == "dev" || word == "development") return "dev";
  if (word.empty() || word == "eval" || word == "evaluation" || word == "test") return "eval";
  return std::nullopt;
}

void require_distinct(const std::vector<NamedFile>& files) {
  std::set<fs::path> seen;
  for (const NamedFile& file : files) {
    if (!seen.insert(fs::absolute(file.path).lexically_normal()).second) {
      throw Error("{} is given twice", file.path.string());
    }
  }
}

struct OpenFile {
  explicit OpenFile(const NamedFile& name) : name(name), rows(name.path) {}

  const NamedFile& name;
  Rows rows;
  std::optional<ScoreTable> table;
};

class ScoreReader {
 public:
  ScoreReader(const ScoreFiles& request, const TrialSink& sink, const FindImage& find_image)
      : request_(request),
        sink_(sink),
        find_image_(find_image),
        names_(interpret_names(request.files)),
        lists_(request.histogram) {
    for (const fs::path& file : request.genuine) names_.push_back({file, "scores", true});
    for (const fs::path& file : request.impostor) names_.push_back({file, "scores", false});
    require_distinct(names_);
    std::stable_partition(names_.begin(), names_.end(),
                          [](const NamedFile& file) { return file.genuine == true; });
  }

  Dataset read() && {
    for (const NamedFile& file : names_) {
      if (has_extension(file.path, ".mtx")) {
        read_matrix(file);
      } else if (has_extension(file.path, ".npy")) {
        read_array(file);
      } else if (!has_extension(file.path, ".mask")) {
        read_text_file(file);
      }
    }
    join_waiting();
    if (trials_ == 0) throw Error("{}: found no trials", names_.front().path.string());
    Dataset prefixed_dataset{.notes = std::move(dataset_.notes)};
    for (auto& [subject, attributes] : dataset_.subjects) {
      prefixed_dataset.subjects[prefixed(request_.dataset, subject)] = std::move(attributes);
    }
    return prefixed_dataset;
  }

 private:
  ScoreRow base_for(const NamedFile& file) const {
    const std::string_view split = request_.split.empty() ? file.split : request_.split;
    return {.genuine = file.genuine.value_or(false),
            .run = request_.run.empty() ? file.run : request_.run,
            .split = split.empty() ? "eval" : split,
            .fold = request_.fold,
            .pose = request_.pose};
  }

  void emit(const ScoreRow& trial, const ScoreTable& table) {
    ++trials_;
    const bool is_ready = !request_.distance && request_.dataset.empty() &&
                          !table.columns()[Role::run] && !table.columns()[Role::split];
    if (!find_image_ || table.columns().has_subjects() || trial.probe_label.empty())
      return is_ready ? sink_(trial) : sink_(adjusted(trial, table));
    ScoreRow linked = adjusted(trial, table);
    const bool is_stored = link(linked);
    if (is_stored && table.columns()[Role::genuine] && linked.genuine != trial.genuine) {
      table.rows().fail("{} and {} are listed as of {}, but are stored as of {} and {}",
                        quote(trial.gallery_label), quote(trial.probe_label),
                        trial.genuine ? "one person" : "two people", quote(linked.gallery_subject),
                        quote(linked.probe_subject));
    }
    sink_(linked);
  }

  // False, with nothing changed, unless both labels name stored images.
  bool link(ScoreRow& trial) const {
    const auto gallery = find_image_ ? find_image_(trial.gallery_label) : std::nullopt;
    const auto probe = gallery ? find_image_(trial.probe_label) : std::nullopt;
    if (!probe) return false;
    trial.gallery_id = gallery->id;
    trial.probe_id = probe->id;
    trial.gallery_subject = gallery->subject;
    trial.probe_subject = probe->subject;
    trial.genuine = gallery->subject == probe->subject;
    return true;
  }

  // Scores with no file of trials, whose labels must then name stored images.
  void read_by_stored_names(OpenFile& file) {
    ScoreTable& table = *file.table;
    for (ScoreRow trial = base_for(file.name); table.next(trial);) {
      for (const std::string_view label : {trial.gallery_label, trial.probe_label}) {
        if (find_image_(label)) continue;
        file.rows.fail(
            "nothing says which trials are genuine, and {} is no stored image of a known subject; "
            "add the file of trials, or import the images first",
            quote(label));
      }
      emit(trial, table);
    }
    table.describe(dataset_);
  }

  void read_array(const NamedFile& file) {
    if (request_.probe_names.empty())
      throw Error("{}: name its rows with --probes, and its columns with --gallery",
                  file.path.string());
    const auto emit_cell = [this](ScoreRow trial) {
      ++trials_;
      if (request_.distance) trial.score = -trial.score;
      add_prefix(trial.gallery_subject, gallery_subject_);
      add_prefix(trial.probe_subject, probe_subject_);
      link(trial);
      sink_(trial);
    };
    const std::string& gallery =
        request_.gallery_names.empty() ? request_.probe_names : request_.gallery_names;
    read_score_array(file.path, request_.probe_names, gallery,
                     {base_for(file), emit_cell, find_image_, dataset_});
  }

  ScoreRow adjusted(ScoreRow trial, const ScoreTable& table) {
    const Rows& rows = table.rows();
    if (request_.distance) trial.score = -trial.score;
    if (!request_.run.empty() && table.columns()[Role::run]) {
      if (renamed_run_.empty()) renamed_run_ = trial.run;
      if (trial.run != renamed_run_) {
        rows.fail("the runs {} and {} would be mixed; leave out --run to keep their names",
                  quote(renamed_run_), quote(trial.run));
      }
      trial.run = request_.run;
    }
    if (trial.run.empty()) rows.fail("the run is empty");
    const auto split = split_named(trial.split);
    if (!split) rows.fail("the split is {}; expected dev or eval", quote(trial.split));
    trial.split = *split;
    if (!request_.dataset.empty()) {
      add_prefix(trial.gallery_subject, gallery_subject_);
      add_prefix(trial.probe_subject, probe_subject_);
    }
    return trial;
  }

  TrialSink sink_for(const ScoreTable& table) {
    return [this, &table](const ScoreRow& trial) { emit(trial, table); };
  }

  void add_prefix(std::string_view& subject, std::string& storage) const {
    if (!subject.empty()) subject = storage = prefixed(request_.dataset, subject);
  }

  // The mask is the one given, or the one with the matrix's name.
  void read_matrix(const NamedFile& file) {
    std::vector<fs::path> masks;
    std::copy_if(request_.files.begin(), request_.files.end(), std::back_inserter(masks),
                 [](const fs::path& path) { return has_extension(path, ".mask"); });
    const fs::path mask =
        masks.size() == 1 ? masks[0] : fs::path(file.path).replace_extension(".mask");

    read_openbr(file.path, mask, request_.distance, base_for(file), [this](const ScoreRow& trial) {
      ++trials_;
      sink_(trial);
    });
  }

  Columns columns_of(const NamedFile& file, Rows& rows) const {
    if (!request_.columns.empty() || !file.genuine) return find_columns(rows, request_.columns);
    const bool by_name_alone =
        std::count(request_.files.begin(), request_.files.end(), file.path) > 0;
    return by_name_alone ? find_likely_list_columns(rows) : find_list_columns(rows);
  }

  bool read_as_matrix(const NamedFile& file, Rows& rows) {
    if (!request_.columns.empty() || file.genuine || has_known_header(rows)) return false;
    const ScoreTable no_columns(rows, {});
    return read_score_matrix(rows, {base_for(file), sink_for(no_columns), find_image_, dataset_});
  }

  void read_text_file(const NamedFile& file) {
    OpenFile& open = waiting_.emplace_back(file);
    if (read_as_matrix(file, open.rows)) return waiting_.pop_back();
    ScoreTable& table = open.table.emplace(open.rows, columns_of(file, open.rows));
    const Columns& columns = table.columns();
    if (!columns[Role::score] || (!columns.tells_genuine() && !file.genuine)) return;
    if (columns.tells_genuine()) {
      for (ScoreRow trial = base_for(file); table.next(trial);) emit(trial, table);
    } else {
      lists_.read(table, base_for(file), sink_for(table));
    }
    table.describe(dataset_);
    waiting_.pop_back();
  }

  void join_waiting() {
    if (waiting_.empty()) return;
    const auto has_scores = [](const OpenFile& file) {
      return file.table->columns()[Role::score].has_value();
    };
    const auto trials = std::find_if_not(waiting_.begin(), waiting_.end(), has_scores);
    const auto scores = std::find_if(waiting_.begin(), waiting_.end(), has_scores);
    const auto has_labels = [](const OpenFile& file) { return file.table->columns().has_labels(); };
    if (trials == waiting_.end() && find_image_ && std::ranges::all_of(waiting_, has_labels)) {
      for (OpenFile& file : waiting_) read_by_stored_names(file);
      return;
    }
    if (trials == waiting_.end()) {
      throw Error(
          "{}: nothing says which trials are genuine; add the file of trials, or pass lists as "
          "--genuine FILE --impostor FILE, or name the cells, as in --columns genuine=NAME or "
          "--columns gallery_subject,probe_subject,score",
          scores->name.path.string());
    }
    if (scores == waiting_.end() || !trials->table->columns().tells_genuine()) {
      throw Error("{}: found no score column; add the file of scores, or pass --columns score=NAME",
                  trials->name.path.string());
    }
    if (waiting_.size() > 2) throw Error("give one file of trials and one of its scores at a time");
    join_scores(*trials->table, *scores->table, base_for(scores->name), sink_for(*trials->table),
                dataset_);
    for (const OpenFile& file : waiting_) file.table->describe(dataset_);
  }

  const ScoreFiles& request_;
  const TrialSink& sink_;
  const FindImage& find_image_;
  std::vector<NamedFile> names_;
  ListReader lists_;
  std::list<OpenFile> waiting_;  // files that hold trials or scores, but not both
  Dataset dataset_;
  size_t trials_ = 0;
  std::string renamed_run_;  // the name in a file's run column, which --run replaces
  std::string gallery_subject_;
  std::string probe_subject_;
};

}  // namespace

Dataset read_scores(const ScoreFiles& request, const TrialSink& sink, const FindImage& find_image) {
  if (request.files.empty() && request.genuine.empty() && request.impostor.empty()) {
    throw Error("no score file is given");
  }
  return ScoreReader(request, sink, find_image).read();
}

void check_plausible(const ScoreFiles& request, std::string_view run, size_t genuine_scores,
                     std::optional<double> auc) {
  if (request.force) return;
  if (!auc) {
    throw Error(
        "run {} has no {} scores; check the layout (--columns), gather several files "
        "with --run, or pass --force",
        quote(run), genuine_scores == 0 ? "genuine" : "impostor");
  }
  if (*auc < 0.5) {
    throw Error(
        "run {} has an AUC of {:.4f}, under one half: its impostors score higher; {}, or pass "
        "--force to keep the scores as they are",
        quote(run), *auc,
        request.distance ? "leave out --distance" : "pass --distance if lower is more alike");
  }
}

}  // namespace face::loader
