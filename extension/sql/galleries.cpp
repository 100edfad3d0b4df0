// face_search, face_index, face_threshold, face_search_threshold and face_forget.
#include <array>

#include <nlohmann/json.hpp>

#include "sql/install.h"
#include "sql/operands.h"
#include "sql/registry.h"
#include "store/db/schema.h"
#include "store/gallery/gallery.h"
#include "store/gallery/search.h"
#include "store/images/forget.h"
#include "store/models/thresholds.h"

namespace face::sql {
namespace {

enum SearchParameter { gallery_at, probe_at, k_at, model_at, subjects_at };

store::SearchRequest search_request(const Arguments& arguments) {
  const int64_t count = arguments.integer(k_at, "k");
  if (count < 1 || count > int64_t{store::max_search_k}) {
    arguments.reject(k_at, "k", fmt::format("an integer from 1 to {}", store::max_search_k));
  }
  store::SearchRequest request{std::string(arguments.label(gallery_at, "gallery_name")),
                               static_cast<size_t>(count)};
  if (!arguments.has(subjects_at)) return request;
  const Json names = parse_json(arguments.text(subjects_at, "subjects"), "subjects");
  if (!names.is_array() ||
      !std::all_of(names.begin(), names.end(), std::mem_fn(&Json::is_string))) {
    arguments.reject(subjects_at, "subjects", "a JSON array of names, as text");
  }
  request.subjects = names.get<std::vector<std::string>>();
  return request;
}

class SearchRows : public TableRows {
 public:
  SearchRows(store::Session& session, const Arguments& arguments, const Arguments& batch)
      : snapshot_(session), request_(search_request(arguments)) {
    if (arguments.has(model_at)) model_ = arguments.text(model_at, "model");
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
    if (index == 1) result.set_if_known(hit.subject);
    if (index == 2) result.set(hit.image_id);
    if (index == 3) result.set(hit.score);
  }

  size_t batch_index() const override { return batch_indexes_[probe_]; }

 private:
  void search_more() {
    snapshot_.synchronise();
    const auto chosen = store::choose_model(snapshot_, "", model_);
    const size_t count = std::min(store::probes_per_search(request_.k), probes_.size() - probe_);
    hits_ = store::search(snapshot_, *chosen, request_, {&probes_[probe_], count});
    first_searched_ = probe_;
  }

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

size_t index_blocks(store::Session& session, const Arguments& arguments) {
  store::prepare_to_write(session.database);
  store::Snapshot snapshot(session);
  const auto chosen = choose_model(snapshot, "", model_name_at(arguments, 1));
  return index_gallery(snapshot, *chosen, std::string(arguments.label(0, "gallery_name")));
}

// (rate [, model]) if `Rate` is 0, and (gallery_name, rate [, model]) if it is 1.
template <size_t Rate>
std::optional<double> threshold(store::Session& session, const Arguments& arguments) {
  if (arguments.any_null()) return std::nullopt;
  const double rate = arguments.number(Rate, "rate");
  if (rate <= 0 || rate >= 1) arguments.reject(Rate, "rate", "a fraction between 0 and 1");
  store::Snapshot snapshot(session);
  const auto chosen = choose_model(snapshot, "", model_name_at(arguments, Rate + 1));
  store::Attempt attempt;
  if (Rate == 1) attempt.gallery = arguments.label(0, "gallery_name");
  return threshold_for(snapshot, *chosen, rate, attempt);
}

void forget_subject(store::Session& session, const Arguments& arguments, Result result) {
  const Options options = arguments.options(1);
  options.allow_only({"models"});
  const auto subject = [&] { return std::string(arguments.label(0, "subject")); };
  const auto act = [&] {
    const store::Forgotten forgotten =
        store::forget(session, std::array{subject()},
                      store::trained_models_option(options.text("models")))
            .front();
    return dump_json(
        {{"images", forgotten.images},
         {"scores", forgotten.scores},
         {"blanked", forgotten.blanked},
         {"models", forgotten.models},
         {"namesakes", forgotten.namesakes},
         {"remaining",
          "the deleted bytes stay in the file until VACUUM and PRAGMA wal_checkpoint(TRUNCATE)"}});
  };
  const auto call = arguments.is_null(0) ? std::nullopt : std::optional("face_forget" + subject());
  result.set(JsonText{answer_once(result, call, act)});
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
                      .batched_parameter = probe_at});
  registry.add_scalar({"face_index", 1, 2, Effects::writes}, registry.returning(index_blocks));
  registry.add_scalar({"face_threshold", 1, 2, Effects::reads}, registry.returning(threshold<0>));
  registry.add_scalar({"face_search_threshold", 2, 3, Effects::reads},
                      registry.returning(threshold<1>));
  registry.add_scalar({"face_forget", 1, 2, Effects::writes},
                      std::bind_front(forget_subject, std::ref(session)));
}

}  // namespace face::sql
