#include "store/gallery/exact_rows.h"

namespace face::store {

using methods::Side;

size_t ExactRow::bytes() const {
  constexpr size_t allocator_overhead = 48;
  return sizeof *this + allocator_overhead + subject.size() + bytes_of(values).size();
}

bool has_costly_templates(const Model& model) {
  return model.method != "embedding" || !model.verifier->needs().vector;
}

ExactRowReader::ExactRowReader(Snapshot& snapshot, const Model& model, int probe_view)
    : snapshot_(snapshot), model_(model), probe_view_(probe_view) {
  if (!has_costly_templates(model)) source_ = model.verifier->needs().sources.at(0);
}

ExactRow ExactRowReader::read_stored(int64_t image_id, int view) {
  Database& database = snapshot_.database;
  Statement row =
      source_
          ? database.query(
                "SELECT subject, vector FROM main.face_vectors JOIN main.face_images"
                " ON id = image_id WHERE image_id = ?1 AND source = ?2",
                image_id, *source_)
          : database.query(
                "SELECT subject, template FROM main.face_templates JOIN main.face_images"
                " ON id = image_id WHERE (image_id, model, probe_view, view) = (?1, ?2, ?3, ?4)",
                image_id, model_.name, probe_view_, view);
  if (!row.step()) return {image_id, view};
  ExactRow exact{image_id, view, row.string(0)};
  if (source_) {
    Image image;
    (source_->empty() ? image.vector : image.named_vectors[*source_]) =
        values_in<float>(row.blob(1));
    exact.values = matcher(view).encode(image, Side::gallery);
  } else if (row.blob(1).size() == matcher(view).length() * sizeof(float)) {
    exact.values = values_in<float>(row.blob(1));
  }
  return exact;
}

ExactRow ExactRowReader::read(int64_t image_id, int view) {
  // The connection that indexed a gallery still has many of its templates.
  const bool is_cached = snapshot_.cache.templates.holds(model_.serial, image_id);
  if (!is_cached) {
    if (ExactRow stored = read_stored(image_id, view); !stored.values.empty()) return stored;
  }
  Comparer comparer(snapshot_, model_);  // anew each time, which keeps the cache within its bound
  const std::shared_ptr<Encoded> image = comparer.describe(image_id);
  const std::vector<float>& values = template_for(*image, Side::gallery, probe_view_);
  if (values.empty()) comparer.encode({image}, Side::gallery, {&probe_view_, 1});
  if (image->view != view) return {image_id, view};
  return {image_id, view, image->subject, values};
}

}  // namespace face::store
