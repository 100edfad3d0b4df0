// face_add_all, face_cluster, face_assign, face_merge, face_duplicates and face_fit.
#include <nlohmann/json.hpp>

#include "sql/install.h"
#include "sql/operands.h"
#include "sql/registry.h"
#include "store/people/collection.h"
#include "store/people/likeness.h"
#include "store/people/sorting.h"
#include "store/people/subjects.h"

namespace face::sql {
namespace {

store::Likening likening_at(const Arguments& arguments, size_t index) {
  const Options options = arguments.options(index);
  options.allow_only({"model", "threshold"});
  return {options.text("model"), options.number("threshold", 0, 1)};
}

std::optional<std::string> gallery_if_named(const Arguments& arguments) {
  if (!arguments.has(0) || arguments.is_null(0)) return std::nullopt;
  return std::string(arguments.label(0, "gallery_name"));
}

JsonText add_all(store::Session& session, const Arguments& arguments) {
  const Options options = arguments.options(1);
  options.allow_only({"name", "min_size"});
  if (arguments.type(0) != Type::blob) {
    arguments.reject(0, "photo", "a photo as a blob (readfile() gives NULL for a missing file)");
  }
  const store::WholePhoto photo{options.text("name").value_or(""), arguments.blob(0, "photo")};
  const auto min_size = static_cast<int>(
      options.integer("min_size", 0, store::largest_min_size).value_or(store::default_min_size));
  const store::Collected collected =
      collect_faces(session, {&photo, 1}, {.min_size = min_size, .again = true}).front();
  if (!collected.error.empty()) throw Error("{}", collected.error);
  return {dump_json(collected.ids)};
}

std::unique_ptr<TableRows> cluster_rows(store::Session& session, const Arguments& arguments) {
  if (arguments.is_null(0)) return nullptr;
  auto rows = cluster_images(session, ids_at(arguments, 0, "image_ids"), likening_at(arguments, 1));
  const size_t count = rows.size();
  return listed_rows(count, [rows = std::move(rows)](size_t row, int column, Result result) {
    column == 0 ? result.set(rows[row].image_id) : result.set(rows[row].cluster);
  });
}

void assign(store::Session& session, const Arguments& arguments, Result result) {
  const store::Likening likening = likening_at(arguments, 0);
  const auto act = [&] {
    const store::Assigned assigned = assign_faces(session, likening);
    return dump_json({{"joined", assigned.joined},
                      {"grouped", assigned.grouped},
                      {"new_people", assigned.new_people},
                      {"without_face", assigned.without_face}});
  };
  result.set(JsonText{answer_once(result, "face_assign" + arguments.options(0).dump(), act)});
}

void merge(store::Session& session, const Arguments& arguments, Result result) {
  const std::string subject(arguments.label(0, "subject"));
  const std::string into(arguments.label(1, "into"));
  const auto act = [&] {
    return std::to_string(store::merge_subjects(session.database, subject, into));
  };
  const std::string call = fmt::format("face_merge {} {}{}", subject.size(), subject, into);
  result.set(std::stoll(answer_once(result, call, act)));
}

std::unique_ptr<TableRows> duplicate_rows(store::Session& session, const Arguments& arguments) {
  store::Snapshot snapshot(session);
  std::vector<Row> rows;
  for (const store::Duplicate& pair :
       find_duplicates(snapshot, gallery_if_named(arguments), likening_at(arguments, 1))) {
    rows.push_back({pair.subject, pair.other, pair.score});
  }
  return listed_rows(std::move(rows));
}

std::unique_ptr<TableRows> fit_rows(store::Session& session, const Arguments& arguments) {
  store::Snapshot snapshot(session);
  std::vector<Row> rows;
  for (const store::Fit& fit :
       measure_fits(snapshot, gallery_if_named(arguments), likening_at(arguments, 1))) {
    rows.push_back({fit.image_id, fit.subject, if_known(fit.score), if_known(fit.doubt)});
  }
  return listed_rows(std::move(rows));
}

}  // namespace

void add_people_functions(const Registry& registry) {
  store::Session& session = registry.session();
  registry.add_scalar({"face_add_all", 1, 2, Effects::writes}, registry.returning(add_all));
  registry.add_scalar({"face_assign", 0, 1, Effects::writes},
                      std::bind_front(assign, std::ref(session)));
  registry.add_scalar({"face_merge", 2, 2, Effects::writes},
                      std::bind_front(merge, std::ref(session)));
  registry.add_table({.name = "face_cluster",
                      .columns = {"image_id INTEGER", "cluster INTEGER"},
                      .parameters = {"image_ids", "options"},
                      .required_parameters = 1,
                      .effects = Effects::reads,
                      .open = registry.opening(cluster_rows)});
  registry.add_table({.name = "face_duplicates",
                      .columns = {"subject TEXT", "other TEXT", "score REAL"},
                      .parameters = {"gallery_name", "options"},
                      .required_parameters = 0,
                      .effects = Effects::reads,
                      .open = registry.opening(duplicate_rows)});
  registry.add_table({.name = "face_fit",
                      .columns = {"image_id INTEGER", "subject TEXT", "score REAL", "doubt TEXT"},
                      .parameters = {"gallery_name", "options"},
                      .required_parameters = 0,
                      .effects = Effects::reads,
                      .open = registry.opening(fit_rows)});
}

}  // namespace face::sql
