// face_search, face_index, face_threshold, face_search_threshold and face_forget.
#include <nlohmann/json.hpp>

#include "sql/install.h"
#include "sql/operands.h"
#include "sql/registry.h"
#include "store/forget.h"
#include "store/gallery.h"
#include "store/schema.h"
#include "store/search.h"
#include "store/thresholds.h"

namespace face::sql {
namespace {

enum SearchParameter { gallery_name, probe, k, model, subjects };

store::SearchRequest search_request(const Arguments& arguments) {
  const int64_t count = arguments.integer(k, "k");
  if (count < 1 || count > int64_t{store::max_search_k}) {
    arguments.reject(k, "k", fmt::format("an integer from 1 to {}", store::max_search_k));
  }
  store::SearchRequest request{std::string(arguments.label(gallery_name, "gallery_name")),
                               static_cast<size_t>(count)};
  if (!arguments.has(subjects)) return request;
  const Json names = parse_json(arguments.text(subjects, "subjects"), "subjects");
  if (!names.is_array() ||
      !std::all_of(names.begin(), names.end(), std::mem_fn(&Json::is_string))) {
    arguments.reject(subjects, "subjects", "a JSON array of names, as text");
  }
  request.subjects = names.get<std::vector<std::string>>();
  return request;
}

class SearchRows : public Rows {
 public:
  SearchRows(store::Session& session, const Arguments& arguments, const Arguments& batch)
      : session_(session), snapshot_(session), request_(search_request(arguments)) {
    if (arguments.has(model)) model_ = arguments.text(model, "model");
    for (size_t i = 0; batch.has(i); ++i) {
      if (batch.is_null(i)) continue;
      probes_.push_back(operand_at(batch, i, "probe"));
      batch_indexes_.push_back(i);
    }
  }

  bool next() override {
    for (++rank_; probe_ < probes_.size(); ++probe_, rank_ = 1) {
      if (probe_ == first_searched_ + hits_.size()) search_more();
      if (rank_ <= hits_[probe_ - first_searched_].size()) return true;
    }
    return false;
  }

  void column(int index, Result result) const override {
    const store::Hit& hit = hits_[probe_ - first_searched_][rank_ - 1];
    if (index == 0) result.set(rank_);
    if (index == 1) result.set(hit.subject);
    if (index == 2) result.set(hit.image_id);
    if (index == 3) result.set(hit.score);
  }

  size_t batch_index() const override { return batch_indexes_[probe_]; }

 private:
  void search_more() {
    snapshot_.synchronise();
    const auto chosen = store::choose_model(session_, "", model_);
    const size_t count = std::min(store::probes_per_search(request_.k), probes_.size() - probe_);
    hits_ = store::search(session_, *chosen, request_, {&probes_[probe_], count});
    first_searched_ = probe_;
  }

  store::Session& session_;
  store::Snapshot snapshot_;
  store::SearchRequest request_;
  std::optional<std::string> model_;
  std::vector<store::Operand> probes_;
  std::vector<size_t> batch_indexes_;

  size_t first_searched_ = 0;
  std::vector<std::vector<store::Hit>> hits_;
  size_t probe_ = 0;
  size_t rank_ = 0;
};

size_t index(store::Session& session, const Arguments& arguments) {
  store::prepare_to_write(session.database);
  const store::Snapshot snapshot(session);
  const auto chosen = choose_model(session, "", model_name_at(arguments, 1));
  return index_gallery(session, *chosen, std::string(arguments.label(0, "gallery_name")));
}

// (rate [, model]) if `Rate` is 0, and (gallery_name, rate [, model]) if it is 1.
template <size_t Rate>
std::optional<double> threshold(store::Session& session, const Arguments& arguments) {
  if (arguments.any_null()) return std::nullopt;
  const double rate = arguments.number(Rate, "rate");
  if (rate <= 0 || rate >= 1) arguments.reject(Rate, "rate", "a fraction between 0 and 1");
  const store::Snapshot snapshot(session);
  const auto chosen = choose_model(session, "", model_name_at(arguments, Rate + 1));
  const int64_t comparisons =
      Rate == 0 ? 1 : gallery_size(session.database, arguments.label(0, "gallery_name"));
  return threshold_for(session.database, *chosen, rate, comparisons);
}

std::string forget(store::Session& session, const Arguments& arguments) {
  const Options options = arguments.options(1);
  options.allow_only({"models"});
  const auto choice = options.choice("models", {"retrain", "drop", "keep"});
  std::optional<store::TrainedModels> models;
  if (choice == "retrain") models = store::TrainedModels::retrain;
  if (choice == "drop") models = store::TrainedModels::drop;
  if (choice == "keep") models = store::TrainedModels::keep;

  const store::Forgotten forgotten =
      store::forget(session, std::string(arguments.label(0, "subject")), models);
  const Json result = {
      {"images", forgotten.images},
      {"scores", forgotten.scores},
      {"models", forgotten.models},
      {"remaining",
       "the deleted bytes stay in the file until VACUUM and PRAGMA wal_checkpoint(TRUNCATE)"}};
  return result.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace

void add_gallery_functions(const Registry& registry) {
  store::Session& session = registry.session();
  registry.add_table({.name = "face_search",
                      .columns = {"rank INTEGER", "subject TEXT", "image_id INTEGER", "score REAL"},
                      .parameters = {"gallery_name", "probe", "k", "model", "subjects"},
                      .required_parameters = 3,
                      .effects = Effects::writes,  // it may save the templates that it computes
                      .open =
                          [&](const Arguments& arguments, const Arguments& batch) {
                            return arguments.any_null()
                                       ? nullptr
                                       : std::make_unique<SearchRows>(session, arguments, batch);
                          },
                      .batched_parameter = probe});
  registry.add_scalar({"face_index", 1, 2, Effects::writes}, registry.returning(index));
  registry.add_scalar({"face_threshold", 1, 2, Effects::reads}, registry.returning(threshold<0>));
  registry.add_scalar({"face_search_threshold", 2, 3, Effects::reads},
                      registry.returning(threshold<1>));
  registry.add_scalar({"face_forget", 1, 2, Effects::writes}, registry.returning(forget));
}

}  // namespace face::sql
