#include "loader/vectors/import.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "loader/formats/pattern.h"
#include "loader/writer/catalogue.h"
#include "store/db/schema.h"
#include "store/images/subjects.h"
#include "store/images/vector_writer.h"
#include "support/unicode.h"

namespace face::loader {
namespace {

std::string_view first_folder(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of("./"), name.size()));
  const size_t slash = name.find('/');
  return name.substr(0, slash == name.npos ? 0 : slash);
}

// lfw/ada/1.jpg and lfw/bob/1.jpg are hardly of one person.
void refuse_one_top_folder(const std::vector<std::string>& names) {
  const auto parent = [](std::string_view name) { return name.substr(0, name.rfind('/')); };
  const std::string_view top = first_folder(names.front());
  bool has_several = false;
  for (const std::string& name : names) {
    if (top.empty() || first_folder(name) != top) return;
    has_several = has_several || parent(name) != parent(names.front());
  }
  if (!has_several) return;
  throw Error(
      "every name is in the folder {}, which would be the only subject; add --pattern "
      "'{{subject}}/*' for the last folder, or --pattern '{{subject}}/**' for the first",
      quote(top));
}

class VectorImporter {
 public:
  VectorImporter(store::Session& session, const VectorImport& request, const WriteOptions& options)
      : session_(session),
        request_(request),
        options_(options),
        list_(read_vector_list(request.files)),
        catalogue_(session.database),
        writer_(session.database, request.source),
        has_subjects_(session.database.exists("SELECT 1 FROM main.face_subjects")) {
    if (!request.pattern.empty())
      pattern_.emplace(request.pattern, std::vector<std::string>{"subject"});
    for (std::string& name : list_.names) std::ranges::replace(name, '\\', '/');
  }

  VectorSummary run() && {
    std::unordered_set<std::string_view> seen(list_.size);
    Job job = session_.job();
    for (size_t row = 0; row < list_.size; ++row) {
      try {
        if (list_.names[row].empty()) throw Error("the name is empty");
        if (!seen.insert(list_.names[row]).second) throw Error("an earlier row has that name");
        take(row);
      } catch (const store::DatabaseError&) {
        throw;
      } catch (const Error& error) {
        throw Error("{}: vector {}, {}: {}", request_.files.file, row + 1, quote(list_.names[row]),
                    error.what());
      }
      if (row % store::RowInserter::rows_per_statement != 0) continue;
      job.check();
      if (session_.progress) session_.progress("importing", row, list_.size);
    }
    writer_.finish();
    summary_.vectors = list_.size;
    summary_.skipped = bad_.size();
    summary_.notes = notes();
    return std::move(summary_);
  }

 private:
  void take(size_t row) {
    const std::string name = prefixed(request_.dataset, list_.names[row]);
    std::vector<float> vector = checked_vector(row);
    const std::optional<ImageKey> key =
        request_.attaches ? catalogue_.find_loosely(name) : catalogue_.find(name);
    if (key) return attach(row, *key, std::move(vector));
    if (request_.attaches) throw Error("no stored image has that name, or several have");
    if (!catalogue_.empty() && catalogue_.find_loosely(name)) like_stored_.push_back(name);
    const std::string& subject = stored_subject(subject_of(row));
    if (subject.empty()) unlabelled_.push_back(name);
    writer_.add(name, subject, std::move(vector));
    ++summary_.added;
  }

  // Empty for one that is skipped.
  std::vector<float> checked_vector(size_t row) {
    std::vector<float> vector = list_.vector(row);
    try {
      store::check_vector(vector);
    } catch (const Error& error) {
      if (!options_.skip_bad)
        throw Error("{}; pass --skip-bad to count such images as failures to acquire",
                    error.what());
      bad_.push_back(list_.names[row]);
      return {};
    }
    writer_.check_length(vector.size());
    summary_.dimensions = vector.size();
    return vector;
  }

  void attach(size_t row, ImageKey key, std::vector<float> vector) {
    if (!attached_.insert(key.number).second) throw Error("an earlier row names the same image");
    if (!list_.subjects.empty()) {
      const std::string& subject = stored_subject(list_.subjects[row]);
      const std::string_view stored = catalogue_.subject(key);
      if (!subject.empty() && subject != stored) relabelled_.push_back(list_.names[row]);
    }
    if (vector.empty()) return;
    const store::StoredVector stored = writer_.compare(key.number, vector);
    if (stored == store::StoredVector::other && options_.on_conflict != OnConflict::keep) {
      throw Error(
          "its image has another vector from the source {}, and a vector cannot be edited; choose "
          "another source with --as, or pass --on-conflict keep",
          quote(request_.source));
    }
    ++(stored == store::StoredVector::none ? summary_.attached : summary_.unchanged);
    if (stored == store::StoredVector::none) writer_.attach(key.number, std::move(vector));
  }

  std::string subject_of(size_t row) {
    const std::string& name = list_.names[row];
    if (!list_.subjects.empty()) return list_.subjects[row];
    if (!pattern_) {
      if (summary_.added == 0) refuse_one_top_folder(list_.names);
      return std::string(first_folder(name));
    }
    const auto fields = pattern_->match(File{name, name, std::filesystem::path(name).stem()});
    if (!fields) throw Error("it is not {}", pattern_->description());
    return fields->at("subject");
  }

  const std::string& stored_subject(const std::string& given) {
    const auto [known, is_new] = subjects_.try_emplace(given);
    if (is_new && !normal_name(given).empty()) {
      const std::string name = prefixed(request_.dataset, given);
      known->second =
          has_subjects_ ? store::subject_named(session_.database, name) : normal_name(name);
    }
    return known->second;
  }

  Notes notes() const {
    Notes found = list_.notes;
    note(found, "images left without a vector, as theirs is zero or not finite", bad_);
    note(found, "new images whose subject is not known (see --pattern and --subjects)",
         unlabelled_);
    note(found, "new images named much like stored ones; if they are those, import with --attach",
         like_stored_);
    note(found, "stored images that keep their own subject, which is not the file's", relabelled_);
    std::set<std::string> names;
    for (const auto& [given, name] : subjects_) names.insert(name);
    note_spellings(found, names);
    return found;
  }

  store::Session& session_;
  const VectorImport& request_;
  const WriteOptions& options_;
  VectorList list_;
  Catalogue catalogue_;
  store::VectorWriter writer_;
  bool has_subjects_;  // before the import
  std::optional<NamePattern> pattern_;
  std::unordered_map<std::string, std::string> subjects_;  // as stored, by the file's names
  std::unordered_set<int64_t> attached_;
  std::vector<std::string> bad_;
  std::vector<std::string> unlabelled_;
  std::vector<std::string> like_stored_;
  std::vector<std::string> relabelled_;
  VectorSummary summary_;
};

}  // namespace

VectorSummary import_vectors(store::Session& session, const VectorImport& request,
                             const WriteOptions& options) {
  store::Transaction transaction(session.database);
  store::create_schema(session.database);
  VectorSummary summary = VectorImporter(session, request, options).run();
  if (!options.dry_run) transaction.commit();
  return summary;
}

}  // namespace face::loader
