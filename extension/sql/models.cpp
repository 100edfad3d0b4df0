// face_train, face_network and face_model_*: making model blobs and looking inside them.
#include "store/models/models.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "methods/stored_network.h"
#include "sql/install.h"
#include "sql/registry.h"
#include "store/db/snapshot.h"
#include "store/models/defaults.h"
#include "store/models/training.h"

namespace face::sql {
namespace {

class Train : public Aggregate {
 public:
  explicit Train(store::Session& session) : session_(session) {}

  void step(const Arguments& arguments) override {
    const std::string_view method = arguments.text(0, "method");
    const bool has_options = arguments.has(2) && !arguments.is_null(2);
    const std::string_view options = has_options ? arguments.text(2, "options") : "";
    if (!request_) {
      store::Snapshot snapshot(session_);
      snapshot.expect_ids();
      request_ = store::training_request(snapshot, std::string(method), arguments.options(2));
      options_ = options;
      methods::check_request(*request_);
    }
    if (method != request_->method || options != options_) {
      throw Error("the method and options must be the same on every row; GROUP BY them");
    }
    image_ids_.push_back(arguments.integer(1, "image_id"));
  }

  void finish(Result result) override {
    if (!request_) throw Error("there are no images to train on: the query selected no rows");
    store::Snapshot snapshot(session_);
    result.set(store::train_model(snapshot, *request_, std::move(image_ids_)));
  }

 private:
  store::Session& session_;

  std::optional<methods::TrainingRequest> request_;
  std::string options_;
  std::vector<int64_t> image_ids_;
};

Bytes wrap_network(store::Session& session, const Arguments& arguments) {
  const ByteView graph = arguments.blob(0, "network");
  const bool has_weights = arguments.has(2) && !arguments.is_null(2);
  const ByteView weights = has_weights ? arguments.blob(2, "weights") : ByteView();
  return methods::network_model({{graph.begin(), graph.end()}, {weights.begin(), weights.end()}},
                                arguments.options(1), store::permissions_of(session));
}

std::string store_defaults(store::Session& session, const Arguments& arguments) {
  const Options options = arguments.options(0);
  options.allow_only({"replace"});
  store::store_defaults(session.database, options.flag("replace").value_or(false));
  return store::default_model_in(session.database).value_or("");
}

// In the order of their columns in face_models.
constexpr std::array header_fields = {"method", "options", "subjects",
                                      "scores", "kind",    "features"};

void give_field(const methods::ModelInfo& info, std::string_view field, Result result) {
  if (field == "method") result.set(info.method);
  if (field == "options") result.set(JsonText{info.options});
  if (field == "scores" && !info.held_out_scores.empty())
    result.set(ByteView(info.held_out_scores));
  if (field == "kind")
    result.set(info.kind == methods::ModelKind::detector ? "detector" : "verifier");
  if (field == "features") result.set(info.features);
  if (field != "subjects") return;
  std::set<std::string> subjects;
  for (const methods::TrainedImage& image : info.images) subjects.insert(image.subject);
  result.set(JsonText{dump_json(subjects)});
}

void model_info(const Arguments& arguments, Result result) {
  if (arguments.any_null()) return;
  const std::string_view field = arguments.text(1, "field");
  if (!std::ranges::contains(header_fields, field)) {
    arguments.reject(1, "field", fmt::format("one of: {}", fmt::join(header_fields, ", ")));
  }
  give_field(methods::open_model(arguments.blob(0, "model")).info, field, result);
}

std::unique_ptr<TableRows> header_row(const Arguments& arguments, const Arguments& /*batch*/) {
  return listed_rows(1, [info = methods::open_model(arguments.blob(0, "model")).info](
                            size_t, int column, Result result) {
    give_field(info, header_fields.at(column), result);
  });
}

std::unique_ptr<TableRows> trained_image_rows(const Arguments& arguments,
                                              const Arguments& /*batch*/) {
  const auto images = methods::open_model(arguments.blob(0, "model")).info.images;
  return listed_rows(images.size(), [images](size_t row, int column, Result result) {
    if (column == 0) result.set(images[row].subject);
    if (column == 1) result.set(images[row].fingerprint);
    if (column == 2) result.set(images[row].inherited);
  });
}

}  // namespace

void add_model_functions(const Registry& registry) {
  store::Session& session = registry.session();
  registry.add_aggregate({"face_train", 2, 3, Effects::reads},
                         [&] { return std::make_unique<Train>(session); });
  registry.add_scalar({"face_network", 1, 3, Effects::reads}, registry.returning(wrap_network));
  registry.add_scalar({"face_store_defaults", 0, 1, Effects::writes},
                      registry.returning(store_defaults));
  registry.add_scalar({"face_model_info", 2, 2, Effects::pure}, model_info);
  registry.add_table({"face_model_header",
                      {header_fields.begin(), header_fields.end()},
                      {"model"},
                      1,
                      Effects::pure,
                      header_row});
  registry.add_table({"face_model_images",
                      {"subject TEXT", "fingerprint TEXT", "inherited INTEGER"},
                      {"model"},
                      1,
                      Effects::pure,
                      trained_image_rows});
}

}  // namespace face::sql
