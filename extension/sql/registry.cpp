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
struct GroupState {
  Aggregate* aggregate;
  const char* name;
  bool failed;
};

const Function& function_of(sqlite3_context* context) {
  return *static_cast<const Function*>(sqlite3_user_data(context));
}

void call_scalar(sqlite3_context* context, int count, sqlite3_value** values) {
  const Function& function = function_of(context);
  guard(function.name.c_str(), context,
        [&] { function.body(Arguments({values, static_cast<size_t>(count)}), Result(context)); });
}

// Null if the group has failed.
GroupState* group_of(sqlite3_context* context) {
  auto* group = static_cast<GroupState*>(sqlite3_aggregate_context(context, sizeof(GroupState)));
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
  GroupState* group = group_of(context);
  if (group == nullptr) return;
  group->failed = !guard(group->name, context, [&] {
    group->aggregate->step(Arguments({values, static_cast<size_t>(count)}));
  });
  if (group->failed) delete group->aggregate;
}

void finish_aggregate(sqlite3_context* context) {
  const GroupState* group = group_of(context);
  if (group == nullptr) return;
  guard(group->name, context, [&] { group->aggregate->finish(Result(context)); });
  delete group->aggregate;
}

int flags_for(Effects effects) {
  constexpr int may_give_json =
      0x1000000;  // SQLITE_RESULT_SUBTYPE, which releases before 3.45 ignore
  if (effects == Effects::pure) return may_give_json | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS;
  return may_give_json | (effects == Effects::writes ? SQLITE_DIRECTONLY : 0);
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
  const Scalar guarded = [body, name = signature.name, calls = stored_calls_,
                          &database = session_->database](const Arguments& arguments,
                                                          Result result) {
    calls->refuse(database, name);
    body(arguments, result);
  };
  create(signature,
         {signature.name, session_, signature.effects == Effects::writes ? guarded : body, {}});
}

std::string answer_once(Result result, const std::optional<std::string>& call,
                        const std::function<std::string()>& act) {
  struct Answers {
    std::map<std::string, std::string> by_call;
    std::string last;
    const sqlite3_context* last_place = nullptr;  // each place in a statement has its own context
  };
  const auto answers =
      statement_value<Answers>(result.context(), answers_slot, std::make_shared<Answers>);
  if (!call)
    return answers->last_place != nullptr && answers->last_place != result.context() ? answers->last
                                                                                     : act();
  if (!answers->by_call.contains(*call)) answers->by_call.emplace(*call, act());
  answers->last_place = result.context();
  return answers->last = answers->by_call.at(*call);
}

void Registry::add_aggregate(const Signature& signature,
                             const std::function<std::unique_ptr<Aggregate>()>& start_group) const {
  create(signature, {signature.name, session_, {}, start_group});
}

}  // namespace face::sql
