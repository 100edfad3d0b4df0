#include "store/images/forget.h"

#include <algorithm>
#include <map>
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
  return !rest.contains('/') &&
         (stem.empty() || (std::string_view("_- ").find(stem.front()) != std::string_view::npos &&
                           stem.find_first_not_of("0123456789_- ") == std::string_view::npos));
}

// One stored spelling of a name that is to be forgotten.
struct Person {
  std::vector<std::string> names;  // that one, and then those that were merged into it
  Forgotten* report;
  std::vector<int64_t> scores;  // by rowid. One that two people share is the first one's

  const std::string& subject() const { return names.front(); }
};

std::vector<Person> people_named(Database& database, std::span<const std::string> subjects,
                                 std::span<Forgotten> reports) {
  const auto spellings = spellings_of(database, subjects);
  std::vector<Person> people;
  std::set<std::string> taken;
  for (size_t i = 0; i < subjects.size(); ++i) {
    for (const std::string& subject : spellings.at(normal_name(subjects[i]))) {
      if (taken.contains(subject)) continue;
      std::vector<std::string> names =
          database.strings("SELECT name FROM main.face_aliases WHERE subject = ?1", subject);
      names.insert(names.begin(), subject);
      taken.insert_range(names);
      people.push_back({std::move(names), &reports[i]});
    }
  }
  return people;
}

// In one pass over all scores, since an imported one is in no index and may spell a name any way.
void find_scores(Database& database, std::span<Person> people) {
  using Owners = std::map<std::string, size_t, std::less<>>;
  const size_t nobody = people.size();
  Owners by_name;
  Owners by_image;
  for (size_t i = 0; i < people.size(); ++i) {
    for (const std::string& name : people[i].names) by_name.emplace(normal_name(name), i);
    for (std::string& image : database.strings(
             "SELECT name FROM main.face_images WHERE subject = ?1", people[i].subject())) {
      by_image.emplace(std::move(image), i);
    }
  }
  const auto owner_in = [&](const Owners& owners, std::string_view key) {
    const auto found = owners.find(key);
    return found != owners.end() ? found->second : nobody;
  };
  for (Statement rows = database.query("SELECT gallery_subject, probe_subject, gallery_label, "
                                       "probe_label, rowid FROM main.face_scores");
       rows.step();) {
    const auto owner_of = [&](int side) {
      if (!rows.is_null(side)) {
        const std::string_view name = rows.text(side);
        return is_plain_name(name) ? owner_in(by_name, name) : owner_in(by_name, normal_name(name));
      }
      size_t owner = owner_in(by_image, rows.text(side + 2));
      const std::string label = normal_name(rows.text(side + 2));
      for (const auto& [name, person] : by_name) {
        if (person < owner && label_names(label, name)) owner = person;
      }
      return owner;
    };
    const size_t owner = std::min(owner_of(0), owner_of(1));
    if (owner != nobody) people[owner].scores.push_back(rows.integer(4));
  }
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
        fmt::format("SELECT image.id FROM main.face_trained_on AS own"
                    " JOIN main.face_images AS image ON image.id = own.image_id"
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

void add_new(std::vector<std::string>& all, const std::vector<std::string>& more) {
  for (const std::string& name : more) {
    if (!std::ranges::contains(all, name)) all.push_back(name);
  }
}

// Adds to their report, and changes nothing. Throws Error unless they can be forgotten.
void take_stock(Database& database, const Person& person, bool may_change_models) {
  const std::string& subject = person.subject();
  const std::string names = dump_json(person.names);
  const int64_t images =
      database.integers("SELECT count(*) FROM main.face_images WHERE subject = ?1", subject)
          .front();
  // Where the name is nobody's here, it can only mean whoever a model knows by it.
  const std::vector<std::string> models = models_where(
      database, images == 0 ? fmt::format("name{} OR subject", among) : "subject", names);
  std::vector<std::string> namesakes = models_where(database, "subject IS NULL AND name", names);
  std::erase_if(namesakes, [&](const auto& name) { return std::ranges::contains(models, name); });
  if (person.scores.empty() && models.empty() &&
      !database.exists("SELECT 1 FROM main.face_subjects WHERE name = ?1", subject)) {
    throw UnknownSubject("no subject is named {}", quote(subject));
  }
  if (!models.empty() && !may_change_models) {
    throw Error("subject {} is part of the models trained on them: {}; nothing was deleted. {}",
                quote(subject), quote(models), how_to_go_on);
  }
  person.report->images += images;
  person.report->scores += std::ssize(person.scores);
  add_new(person.report->models, models);
  add_new(person.report->namesakes, namesakes);
}

void delete_rows(Session& session, const Person& person) {
  Database& database = session.database;
  database.run(fmt::format("DELETE FROM main.face_scores WHERE rowid{}", among),
               dump_json(person.scores));
  person.report->blanked += blank_in_shared_photos(session, person.subject());
  database.run("DELETE FROM main.face_subjects WHERE name = ?1", person.subject());
  database.run(
      fmt::format("DELETE FROM main.face_gallery_blocks AS own WHERE gallery{} AND NOT EXISTS"
                  " (SELECT 1 FROM main.face_enrolments WHERE gallery = own.gallery)",
                  among),
      dump_json(person.names));
}

}  // namespace

std::optional<TrainedModels> trained_models_option(const std::optional<std::string>& name) {
  if (!name) return std::nullopt;
  const std::vector<std::string_view> choices = {"retrain", "drop", "keep"};
  Options(Json{{"models", *name}}).choice("models", choices);
  return static_cast<TrainedModels>(std::ranges::find(choices, *name) - choices.begin());
}

std::vector<Forgotten> forget(Session& session, std::span<const std::string> subjects,
                              std::optional<TrainedModels> models) {
  if (subjects.empty()) return {};
  if (std::ranges::contains(subjects, ""))
    throw UnknownSubject("the subject is empty; expected a name");
  std::vector<Forgotten> reports(subjects.size());
  write(session.database, [&] {
    Snapshot snapshot(session);
    std::vector<Person> people = people_named(session.database, subjects, reports);
    find_scores(session.database, people);
    std::vector<std::string> names;
    std::vector<std::string> holders;
    for (const Person& person : people) {
      take_stock(session.database, person, models.has_value());
      names.append_range(person.names);
      add_new(holders, person.report->models);
    }
    if (models) settle_models(snapshot, holders, dump_json(names), *models);
    for (const Person& person : people) delete_rows(session, person);
    snapshot.empty_cache();
  });
  return reports;
}

void forget_deleted(Session& session, std::optional<TrainedModels> models) {
  write(session.database, [&] {
    Snapshot snapshot(session);
    const std::vector<std::string> deleted = session.database.strings(
        "SELECT DISTINCT subject FROM main.face_trained_on AS own"
        " WHERE subject NOT NULL AND NOT is_kept"
        " AND NOT EXISTS (SELECT 1 FROM main.face_images WHERE subject = coalesce("
        "   (SELECT subject FROM main.face_aliases WHERE name = own.subject), own.subject))");
    const std::vector<std::string> holders =
        models_where(session.database, "subject", dump_json(deleted));
    if (holders.empty()) return;
    if (!models) {
      throw Error(
          "the models {} still hold the faces and names of {} whose images were deleted, "
          "such as {}. {}",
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
