// Scalar and aggregate functions. Table-valued ones are in table_function.cpp.
#include "sql/registry.h"

#include "sql/barrier.h"

namespace face::sql {
namespace {

struct Function {
  std::string name;
  std::shared_ptr<store::Session> session;
  Scalar body;
  std::function<std::unique_ptr<Aggregate>()> start_group;
};

// Zeroed by SQLite at the start of each group.
struct Group {
  Aggregate* aggregate;
  const char* name;
  bool failed;
};

const Function& function_of(sqlite3_context* context) {
  return *static_cast<const Function*>(sqlite3_user_data(context));
}

void call_scalar(sqlite3_context* context, int count, sqlite3_value** values) {
  const Function& function = function_of(context);
  guard(function.name.c_str(), context, [&] {
    function.body(Arguments({values, static_cast<size_t>(count)}), Result(context));
  });
}

// Null if the group has failed.
Group* group_of(sqlite3_context* context) {
  auto* group = static_cast<Group*>(sqlite3_aggregate_context(context, sizeof(Group)));
  if (group == nullptr) {
    sqlite3_result_error_nomem(context);
  } else if (group->name == nullptr) {
    const Function& function = function_of(context);
    group->name = function.name.c_str();
    group->failed =
        !guard(group->name, context, [&] { group->aggregate = function.start_group().release(); });
  }
  return group == nullptr || group->failed ? nullptr : group;
}

void step_aggregate(sqlite3_context* context, int count, sqlite3_value** values) {
  Group* group = group_of(context);
  if (group == nullptr) return;
  group->failed = !guard(group->name, context, [&] {
    group->aggregate->step(Arguments({values, static_cast<size_t>(count)}));
  });
  if (group->failed) delete group->aggregate;
}

void finish_aggregate(sqlite3_context* context) {
  const Group* group = group_of(context);
  if (group == nullptr) return;
  guard(group->name, context, [&] { group->aggregate->finish(Result(context)); });
  delete group->aggregate;
}

int flags_for(Effects effects) {
  if (effects == Effects::pure) return SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  // SQLite 3.40 keeps a DIRECTONLY function out of CHECK constraints only if it is also
  // DETERMINISTIC. That is safe to claim, since repeating any of the writers changes nothing.
  return effects == Effects::writes ? SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY : 0;
}

void create(const Signature& signature, const Function& function) {
  const store::Database& database = function.session->database;
  const bool scalar = static_cast<bool>(function.body);
  for (int count = signature.fewest_arguments; count <= signature.most_arguments; ++count) {
    database.check(sqlite3_create_function_v2(
        database.handle(), signature.name.c_str(), count,
        SQLITE_UTF8 | flags_for(signature.effects), new Function(function),
        scalar ? call_scalar : nullptr, scalar ? nullptr : step_aggregate,
        scalar ? nullptr : finish_aggregate,
        [](void* owned) { delete static_cast<Function*>(owned); }));
  }
}

}  // namespace

void Registry::add_scalar(const Signature& signature, const Scalar& body) const {
  create(signature, {signature.name, session_, body, {}});
}

void Registry::add_aggregate(const Signature& signature,
                             const std::function<std::unique_ptr<Aggregate>()>& start_group) const {
  create(signature, {signature.name, session_, {}, start_group});
}

}  // namespace face::sql
