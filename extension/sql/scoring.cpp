// face_verify, verify_<method>, face_match, face_embed, face_crop and face_synthesise.
#include "sql/install.h"
#include "sql/operands.h"
#include "sql/registry.h"
#include "store/images/poses.h"
#include "store/scoring/embed.h"
#include "vision/decode.h"

namespace face::sql {
namespace {

void verify(store::Session& session, std::string_view method, const Arguments& arguments,
            Result result) {
  const bool both_stored = arguments.type(0) == Type::integer && arguments.type(1) == Type::integer;
  if (both_stored ? arguments.has(2) && arguments.is_null(2) : arguments.any_null()) return;
  const auto kept = statement_value<store::Snapshot>(
      result.context(), snapshot_slot, [&] { return std::make_shared<store::Snapshot>(session); });
  store::Snapshot& snapshot = *kept;
  snapshot.synchronise();
  store::Comparer comparer(snapshot, *choose_model(snapshot, method, model_name_at(arguments, 2)));
  if (both_stored) {
    snapshot.expect_ids();
    result.set(comparer.score(sqlite3_value_int64(arguments.value(0)),
                              sqlite3_value_int64(arguments.value(1))));
  } else {
    const store::Operand operands[] = {operand_at(arguments, 0, "gallery"),
                                       operand_at(arguments, 1, "probe")};
    const store::Encodings faces = comparer.describe(operands);
    result.set(comparer.score(faces[0], faces[1]));
  }
}

class Matches : public TableRows {
 public:
  Matches(store::Session& session, const Arguments& arguments)
      : snapshot_(session),
        model_(choose_model(snapshot_, "", model_name_at(arguments, 2))),
        comparer_(snapshot_, *model_),
        gallery_(describe(arguments, 0, "gallery_ids")),
        probes_(describe(arguments, 1, "probe_ids")),
        probe_(probes_.size()) {
    comparer_.encode_for_all_pairs(gallery_, probes_);
  }

  bool next() override {
    if (++probe_ >= probes_.size()) {
      probe_ = 0;
      ++gallery_index_;
    }
    return !probes_.empty() && gallery_index_ < gallery_.size();
  }

  void column(int index, Result result) const override {
    const auto& gallery = gallery_[gallery_index_];
    const auto& probe = probes_[probe_];
    if (index == 0) result.set(gallery->id);
    if (index == 1) result.set(probe->id);
    if (index == 2) result.set(comparer_.score(gallery, probe));
    if (index == 3 && !gallery->subject.empty() && !probe->subject.empty())
      result.set(gallery->subject == probe->subject);
  }

 private:
  store::Encodings describe(const Arguments& arguments, size_t index, std::string_view name) {
    snapshot_.expect_ids();
    return comparer_.describe(ids_at(arguments, index, name));
  }

  store::Snapshot snapshot_;
  std::shared_ptr<const store::Model> model_;
  mutable store::Comparer comparer_;
  store::Encodings gallery_;
  store::Encodings probes_;
  size_t gallery_index_ = SIZE_MAX;  // just before the first
  size_t probe_;
};

void embed(store::Session& session, const Arguments& arguments, Result result) {
  if (arguments.any_null()) return;
  store::Snapshot snapshot(session);
  const auto model = choose_model(snapshot, "embedding", model_name_at(arguments, 1));
  store::Comparer comparer(snapshot, *model);
  const store::Operand image[] = {operand_at(arguments, 0, "image")};
  const auto face = comparer.image_of(*comparer.describe(image).front(), model->verifier->needs());
  if (face) result.set(bytes_of(vector_source_of(*model).vector(*face)));
}

// face_crop(image [, model]) and, if `synthesise`, face_synthesise(image, pose [, model]).
void show(store::Session& session, bool synthesise, const Arguments& arguments, Result result) {
  if (arguments.any_null()) return;
  store::Snapshot snapshot(session);
  const auto model = choose_model(snapshot, "", model_name_at(arguments, synthesise ? 2 : 1));
  store::Comparer comparer(snapshot, *model);
  const store::Operand image[] = {operand_at(arguments, 0, "image")};
  const auto encoded = comparer.describe(image).front();
  methods::Needs pixels = model->verifier->needs();
  pixels.measurement = 0;
  const auto face = comparer.image_of(*encoded, pixels);
  if (!face) return;
  if (!synthesise)
    return result.set(encode_png(model->verifier->source().crop(*face, *encoded->view)));

  const std::string pose(arguments.text(1, "pose"));
  const auto target = model->verifier->view_of({pose, stored_angles(session.database, pose)});
  if (!target) arguments.reject(1, "pose", "one that the model was trained on");
  result.set(encode_png(model->verifier->synthesise(*face, *encoded->view, *target)));
}

}  // namespace

void add_scoring_functions(const Registry& registry) {
  store::Session& session = registry.session();
  const auto add_verifier = [&](const std::string& name, std::string_view method) {
    registry.add_scalar({name, 2, 3, Effects::reads},
                        [&session, method](const Arguments& arguments, Result result) {
                          verify(session, method, arguments, result);
                        });
  };
  add_verifier("face_verify", "");
  for (const std::string_view method : methods::method_names()) {
    add_verifier(fmt::format("verify_{}", method), method);
  }

  registry.add_table(
      {.name = "face_match",
       .columns = {"gallery_id INTEGER", "probe_id INTEGER", "score REAL", "genuine INTEGER"},
       .parameters = {"gallery_ids", "probe_ids", "model"},
       .required_parameters = 2,
       .effects = Effects::reads,
       .open = [&](const Arguments& arguments, const Arguments&) {
         return arguments.any_null() ? nullptr : std::make_unique<Matches>(session, arguments);
       }});

  registry.add_scalar({"face_embed", 1, 2, Effects::reads},
                      std::bind_front(embed, std::ref(session)));
  registry.add_scalar(
      {"face_crop", 1, 2, Effects::reads},
      [&](const Arguments& arguments, Result result) { show(session, false, arguments, result); });
  registry.add_scalar(
      {"face_synthesise", 2, 3, Effects::reads},
      [&](const Arguments& arguments, Result result) { show(session, true, arguments, result); });
}

}  // namespace face::sql
