// face_init, face_version and face_config.
#include "sql/install.h"
#include "sql/registry.h"
#include "store/db/schema.h"

namespace face::sql {
namespace {

// face_config(name [, value]) gives the setting, after changing it if a value is given.
void configure(store::Config& config, const Arguments& arguments, Result result) {
  const std::string_view name = arguments.text(0, "name");
  const auto setting = [&]<typename T>(T& field, int64_t lowest, int64_t highest) {
    if (arguments.has(1)) {
      const int64_t value = arguments.integer(1, name);
      if (value < lowest || value > highest) {
        arguments.reject(1, name, fmt::format("an integer from {} to {}", lowest, highest));
      }
      field = static_cast<T>(value);
    }
    result.set(field);
  };
  if (name == "threads") return setting(config.threads, 1, 1024);
  if (name == "cache_mb") return setting(config.cache_megabytes, 0, 1 << 24);
  if (name == "store_templates") return setting(config.store_templates, 0, 1);
  if (name == "unknown_networks") return setting(config.unknown_networks, 0, 1);
  arguments.reject(0, "name", "one of: threads, cache_mb, store_templates, unknown_networks");
}

}  // namespace

void add_setup_functions(const Registry& registry) {
  store::Session& session = registry.session();
  registry.add_scalar({"face_version", 0, 0, Effects::pure},
                      [](const Arguments&, Result result) { result.set(FACE_VERSION); });
  registry.add_scalar({"face_init", 0, 0, Effects::writes}, [&](const Arguments&, Result result) {
    store::create_schema(session.database);
    result.set(store::schema_format);
  });
  registry.add_scalar({"face_config", 1, 2, Effects::writes},
                      [&](const Arguments& arguments, Result result) {
                        configure(session.config, arguments, result);
                      });
}

}  // namespace face::sql
