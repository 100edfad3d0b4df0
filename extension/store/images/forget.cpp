#include "store/images/forget.h"

#include <algorithm>
#include <set>

#include <nlohmann/json.hpp>

#include "store/db/schema.h"
#include "store/images/subjects.h"
#include "store/models/models.h"
#include "store/models/training.h"
#include "store/people/photos.h"
#include "support/unicode.h"

namespace face::store {
namespace {

// Most statements here take the people concerned as ?1, a JSON array of their names.
constexpr std::string_view among = " IN (SELECT value FROM json_each(?1))";

// Whether an imported score's own name for a sample shows whose it is: ada, ada/1.jpg,
// set/ada/1.jpg or ada_0001.jpg, but not ada_lee/1.jpg.
bool label_names(std::string_view label, std::string_view subject) {
  const size_t slash = label.rfind('/');
  const bool is_number = subject.find_first_not_of("0123456789") == std::string_view::npos;
  if (slash != std::string_view::npos && !is_number &&
      label.substr(0, slash).ends_with(fmt::format("/{}", subject))) {
    return true;
  }
  if (!label.starts_with(subject)) return false;
  const std::string_view rest = label.substr(subject.size());
  if (rest.empty() || rest.front() == '/') return true;
  const std::string_view stem = rest.substr(0, rest.find('.'));
  return rest.find('/') == std::string_view::npos &&
         (stem.empty() || (std::string_view("_- ").find(stem.front()) != std::string_view::npos &&
                           stem.find_first_not_of("0123456789_- ") == std::string_view::npos));
}

std::vector<int64_t> scores_of(Database& database, const std::vector<std::string>& names) {
  const auto own =
      database.strings("SELECT name FROM main.face_images WHERE subject = ?1", names.front());
  const std::set<std::string, std::less<>> images(own.begin(), own.end());
  std::set<std::string> normal;
  for (const std::string& name : names) normal.insert(normal_name(name));
  std::vector<int64_t> rowids;
  for (Statement rows = database.query("SELECT gallery_subject, probe_subject, gallery_label, "
                                       "probe_label, rowid FROM main.face_scores");
       rows.step();) {
    const auto is_theirs = [&](int side) {
      if (!rows.is_null(side)) return normal.contains(normal_name(rows.text(side)));
      const std::string_view label = rows.text(side + 2);
      return images.contains(label) || std::ranges::any_of(names, [&](const std::string& name) {
               return label_names(normal_name(label), normal_name(name));
             });
    };
    if (is_theirs(0) || is_theirs(1)) rowids.push_back(rows.integer(4));
  }
  return rowids;
}

// Those whose record of a training image meets `condition`, in which ?1 is `people`.
std::vector<std::string> models_where(Database& database, std::string_view condition,
                                      const std::string& people) {
  return database.strings(
      fmt::format("SELECT name FROM main.face_models WHERE name IN (SELECT model FROM"
                  " main.face_trained_on WHERE {}{}) ORDER BY name",
                  condition, among),
      people);
}

void retrain(Snapshot& snapshot, const std::vector<std::string>& names, const std::string& people) {
  Database& database = snapshot.database;
  std::vector<std::pair<std::string, methods::ModelInfo>> models;
  models.reserve(names.size());
  for (const std::string& name : names)
    models.emplace_back(name, methods::open_model(read_model(database, name)).info);
  // A fusion holds its members' images and more, so this puts it after them.
  std::ranges::stable_sort(models, {},
                           [](const auto& model) { return model.second.images.size(); });
  for (const auto& [name, info] : models) {
    const auto remaining = database.integers(
        fmt::format("SELECT image.id FROM main.face_trained_on AS own JOIN main.face_images AS "
                    "image ON image.id = own.image_id"
                    " WHERE own.model = ?2 AND NOT own.inherited AND NOT image.subject{}",
                    among),
        people, name);
    try {
      snapshot.synchronise();
      const auto request =
          training_request(snapshot, info.method, Options::parse(info.requested_options));
      store_model(database, name, train_model(snapshot, request, remaining), {.replace = true});
    } catch (const DatabaseError&) {
      throw;
    } catch (const Error& error) {
      throw Error("model {} cannot be retrained, so nothing was deleted: {}", quote(name),
                  error.what());
    }
  }
}

void settle_models(Snapshot& snapshot, const std::vector<std::string>& names,
                   const std::string& people, TrainedModels choice) {
  if (choice == TrainedModels::retrain) retrain(snapshot, names, people);
  for (const std::string& name : names) {
    if (choice == TrainedModels::drop) remove_model(snapshot.database, name);
    if (choice != TrainedModels::keep) continue;
    snapshot.database.run(
        fmt::format("UPDATE main.face_trained_on SET is_kept = 1 WHERE model = ?2 AND subject{}",
                    among),
        people, name);
  }
}

constexpr std::string_view how_to_go_on = R"(Set "models" (or --models) to retrain, drop or keep)";

Forgotten forget_now(Snapshot& snapshot, const std::string& subject,
                     std::optional<TrainedModels> models) {
  Database& database = snapshot.database;
  std::vector<std::string> names =
      database.strings("SELECT name FROM main.face_aliases WHERE subject = ?1", subject);
  names.insert(names.begin(), subject);
  const std::string people = dump_json(names);

  const std::vector<int64_t> scores = scores_of(database, names);
  Forgotten forgotten{
      database.integers("SELECT count(*) FROM main.face_images WHERE subject = ?1", subject)
          .front(),
      std::ssize(scores)};
  // Where the name is nobody's here, it can only mean whoever a model knows by it.
  forgotten.models = models_where(
      database, forgotten.images == 0 ? fmt::format("name{} OR subject", among) : "subject",
      people);
  forgotten.namesakes = models_where(database, "subject IS NULL AND name", people);
  std::erase_if(forgotten.namesakes, [&](const std::string& name) {
    return std::ranges::count(forgotten.models, name) != 0;
  });
  if (scores.empty() && forgotten.models.empty() &&
      !database.exists("SELECT 1 FROM main.face_subjects WHERE name = ?1", subject)) {
    throw UnknownSubject("no subject is named {}", quote(subject));
  }
  if (!forgotten.models.empty() && !models) {
    throw Error("subject {} is part of the models trained on them: {}; nothing was deleted. {}",
                quote(subject), quote(forgotten.models), how_to_go_on);
  }

  if (models) settle_models(snapshot, forgotten.models, people, *models);
  database.run(fmt::format("DELETE FROM main.face_scores WHERE rowid{}", among), dump_json(scores));
  forgotten.blanked = blank_in_shared_photos(snapshot.session, subject);
  database.run("DELETE FROM main.face_subjects WHERE name = ?1", subject);
  for (const std::string& name : names) {
    database.run(
        "DELETE FROM main.face_gallery_blocks WHERE gallery = ?1"
        " AND NOT EXISTS (SELECT 1 FROM main.face_enrolments WHERE gallery = ?1)",
        name);
  }
  snapshot.empty_cache();
  return forgotten;
}

void add_to(Forgotten& all, const Forgotten& more) {
  all.blanked += more.blanked;
  all.images += more.images;
  all.scores += more.scores;
  for (const auto list : {&Forgotten::models, &Forgotten::namesakes}) {
    for (const std::string& model : more.*list) {
      if (std::ranges::count(all.*list, model) == 0) (all.*list).push_back(model);
    }
  }
}

}  // namespace

std::optional<TrainedModels> trained_models_option(const std::optional<std::string>& name) {
  if (!name) return std::nullopt;
  const std::vector<std::string_view> choices = {"retrain", "drop", "keep"};
  Options(Json{{"models", *name}}).choice("models", choices);
  return static_cast<TrainedModels>(std::ranges::find(choices, *name) - choices.begin());
}

Forgotten forget(Session& session, const std::string& subject,
                 std::optional<TrainedModels> models) {
  if (subject.empty()) throw UnknownSubject("the subject is empty; expected a name");
  Forgotten forgotten;
  write(session.database, [&] {
    for (const std::string& name : all_subjects_named(session.database, subject)) {
      const bool is_gone =
          forgotten.images > 0 &&  // as an alias of a spelling that came first
          !session.database.exists("SELECT 1 FROM main.face_subjects WHERE name = ?1", name);
      if (is_gone) continue;
      Snapshot snapshot(session);
      add_to(forgotten, forget_now(snapshot, name, models));
    }
  });
  return forgotten;
}

void forget_deleted(Session& session, std::optional<TrainedModels> models) {
  write(session.database, [&] {
    Snapshot snapshot(session);
    const std::vector<std::string> deleted = session.database.strings(
        "SELECT DISTINCT subject FROM main.face_trained_on AS own WHERE subject NOT NULL AND NOT "
        "is_kept"
        " AND NOT EXISTS (SELECT 1 FROM main.face_images WHERE subject = coalesce("
        "   (SELECT subject FROM main.face_aliases WHERE name = own.subject), own.subject))");
    const std::vector<std::string> holders =
        models_where(session.database, "subject", dump_json(deleted));
    if (holders.empty()) return;
    if (!models) {
      throw Error(
          "the models {} still hold the faces and names of {} whose images were deleted, such as "
          "{}. {}",
          quote(holders), deleted.size() == 1 ? "someone" : "people", quote(deleted.front()),
          how_to_go_on);
    }
    settle_models(snapshot, holders, dump_json(deleted), *models);
  });
}

// Writing in this connection's journal mode also replaces and removes a journal that another
// program's journal_mode=PERSIST left behind.
void remove_deleted_bytes(Database& database) {
  try {
    // ANALYZE may have sampled names into this table.
    if (database.exists("SELECT 1 FROM main.sqlite_schema WHERE name = 'sqlite_stat4'")) {
      database.run("DELETE FROM main.sqlite_stat4 WHERE tbl GLOB 'face_*'");
    }
    database.run("VACUUM");
    if (database.integers("PRAGMA wal_checkpoint(TRUNCATE)").front() != 0) {
      throw Error("another connection is still reading the write-ahead log");
    }
  } catch (const Error& error) {
    throw Error("deleted bytes are still in the file: {}; run `forget --finish` later",
                error.what());
  }
}

}  // namespace face::store
