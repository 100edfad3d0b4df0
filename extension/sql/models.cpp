// face_train, face_network and face_model_info: making model blobs and looking inside them.
#include "store/models.h"

#include <nlohmann/json.hpp>

#include "methods/stored_network.h"
#include "sql/install.h"
#include "sql/registry.h"
#include "store/cache.h"
#include "store/training.h"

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
      const store::Snapshot snapshot(session_);
      request_ = store::training_request(session_, std::string(method), arguments.options(2));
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
    const store::Snapshot snapshot(session_);
    result.set(store::train_model(session_, *request_, std::move(image_ids_)));
  }

 private:
  store::Session& session_;
  std::optional<methods::TrainingRequest> request_;
  std::string options_;
  std::vector<int64_t> image_ids_;
};

Bytes wrap_network(store::Session& session, const Arguments& arguments) {
  return methods::network_model(arguments.blob(0, "network"), arguments.options(1),
                                store::permissions_of(session));
}

void describe(const Arguments& arguments, Result result) {
  if (arguments.any_null()) return;
  const methods::ModelInfo info = methods::describe_model(arguments.blob(0, "model"));
  const std::string_view field = arguments.text(1, "field");
  if (field == "method") {
    result.set(info.method);
  } else if (field == "options") {
    result.set(info.options);
  } else if (field == "subjects") {
    const Json subjects = store::TrainedOn(info).subjects;
    result.set(subjects.dump(-1, ' ', false, Json::error_handler_t::replace));
  } else if (field == "scores") {
    if (!info.held_out_scores.empty()) result.set(ByteView(info.held_out_scores));
  } else {
    arguments.reject(1, "field", "one of: method, options, subjects, scores");
  }
}

}  // namespace

void add_model_functions(const Registry& registry) {
  store::Session& session = registry.session();
  registry.add_aggregate({"face_train", 2, 3, Effects::reads},
                         [&] { return std::make_unique<Train>(session); });
  registry.add_scalar({"face_network", 1, 2, Effects::reads}, registry.returning(wrap_network));
  registry.add_scalar({"face_model_info", 2, 2, Effects::pure}, describe);
}

}  // namespace face::sql
