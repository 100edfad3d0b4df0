// Templates and scores. Comparer::describe() is in describe.cpp.
#include "store/scoring/comparer.h"

#include <algorithm>
#include <atomic>
#include <set>
#include <unordered_set>

#include "model/face_batch.h"
#include "store/images/measurements.h"
#include "store/scoring/embed.h"

namespace face::store {

using methods::Side;

namespace {

// Enough that a model's matrices are read once for many, and few enough to stay in the cache.
constexpr size_t photos_in_batch = 16;
// A thread costs more to start than fewer do to encode.
constexpr size_t vectors_in_batch = 256;

// Sorts the faces by view. Gives where each batch of one view starts, and then the end.
std::vector<size_t> deal_into_batches(Encodings& faces, size_t most) {
  std::ranges::stable_sort(faces, {}, [](const auto& encoded) { return encoded->view; });
  std::vector<size_t> starts = {0};
  for (size_t i = 1; i <= faces.size(); ++i) {
    if (i == faces.size() || i - starts.back() == most || faces[i]->view != faces[i - 1]->view)
      starts.push_back(i);
  }
  return starts;
}

size_t photos_for_each(size_t photos, const Job& job) {
  return std::clamp<size_t>(photos / (4 * size_t(job.threads())), 1, photos_in_batch);
}

}  // namespace

const methods::Matcher* Comparer::matcher(Side side, int own_view, int other_view) const {
  return side == Side::gallery ? model_.verifier->matcher(own_view, other_view)
                               : model_.verifier->matcher(other_view, own_view);
}

bool Comparer::read_stored_template(Encoded& encoded, int probe_view) {
  Statement row = snapshot_.database.query(
      "SELECT template FROM main.face_templates"
      " WHERE image_id = ?1 AND model = ?2 AND probe_view = ?3 AND view = ?4",
      encoded.id, model_.name, probe_view, encoded.view);
  const size_t length = model_.verifier->matcher(*encoded.view, probe_view)->length();
  if (!row.step() || row.blob(0).size() != length * sizeof(float)) return false;
  template_for(encoded, Side::gallery, probe_view) = values_in<float>(row.blob(0));
  return true;
}

bool Comparer::judge(Encoded& encoded, const Image& image) const {
  if (encoded.flaw || !model_.needs_reference()) return true;
  const vision::ChipParts parts = verifier().needs().parts;
  if (!image.chip && !is_measured(image, vision::Quality::key(parts))) return false;
  encoded.flaw = model_.references.judge({image, parts}).flaw;
  return true;
}

bool Comparer::lacks(Encoded& encoded, Wanted wanted) const {
  return encoded.view && template_for(encoded, wanted.side, wanted.other_view).empty() &&
         matcher(wanted.side, *encoded.view, wanted.other_view) != nullptr;
}

void Comparer::fill(std::span<const std::shared_ptr<Encoded>> faces, const Wants& wants) const {
  const methods::Needs& needs = verifier().needs();
  std::vector<Encoded*> usable;
  std::vector<const Image*> images;
  for (const std::shared_ptr<Encoded>& encoded : faces) {
    if (needs.met_by(*encoded->image)) {
      judge(*encoded, *encoded->image);
      usable.push_back(encoded.get());
      images.push_back(encoded->image.get());
    } else {
      encoded->view.reset();
    }
  }
  methods::FaceBatch batch(std::move(images));
  for (const Wanted wanted : wants) {
    Eigen::MatrixXf templates;
    for (size_t i = 0; i < usable.size(); ++i) {
      if (!lacks(*usable[i], wanted)) continue;
      if (templates.size() == 0) {
        templates =
            matcher(wanted.side, *usable[i]->view, wanted.other_view)->encode(batch, wanted.side);
      }
      const float* own = templates.data() + i * templates.rows();
      template_for(*usable[i], wanted.side, wanted.other_view).assign(own, own + templates.rows());
    }
  }
}

void Comparer::fill_from_memory(Encodings faces, const Wants& wants) {
  Job job = snapshot_.session.job();
  const std::vector<size_t> starts = deal_into_batches(
      faces, faces.front()->image->chip ? photos_for_each(faces.size(), job) : vectors_in_batch);
  job.for_each(starts.size() - 1, [&](size_t batch) {
    fill(std::span(faces).first(starts[batch + 1]).subspan(starts[batch]), wants);
  });
}

void Comparer::fill_from_photos(Encodings faces, const Wants& wants) {
  const std::vector<size_t> starts =
      deal_into_batches(faces, photos_for_each(faces.size(), snapshot_.session.job()));
  std::vector<const Image*> photos;
  for (const std::shared_ptr<Encoded>& encoded : faces) photos.push_back(encoded->image.get());
  // Whichever thread cuts a batch's last chip encodes it.
  std::vector<std::atomic<size_t>> cut(starts.size());
  for_each_chip(snapshot_, photos, verifier().needs().parts, [&](size_t i, const Chip& chip) {
    const size_t batch = std::ranges::upper_bound(starts, i) - starts.begin() - 1;
    const auto own = std::span(faces).first(starts[batch + 1]).subspan(starts[batch]);
    faces[i]->image->chip = chip;
    if (++cut[batch] < own.size()) return;
    fill(own, wants);
    for (const std::shared_ptr<Encoded>& encoded : own) encoded->image->chip.reset();
  });
}

void Comparer::encode(const Encodings& faces, const Wants& wants) {
  Encodings changed;
  Encodings at_hand;
  Encodings to_decode;
  std::unordered_set<const Encoded*> seen;
  for (const std::shared_ptr<Encoded>& encoded : faces) {
    const auto is_missing = [&](Wanted wanted) { return lacks(*encoded, wanted); };
    if (std::ranges::none_of(wants, is_missing) || !seen.insert(encoded.get()).second) continue;
    changed.push_back(encoded);
    if (!encoded->image) {
      encoded->image = std::make_unique<Image>(read_image(snapshot_.database, encoded->id));
    }
    if (encoded->is_stored && (model_.needs_reference() || verifier().needs().parts.colour)) {
      recall_measurements(snapshot_, *encoded->image);
    }
    const auto is_ready = [&](Wanted wanted) {
      return !is_missing(wanted) || (wanted.side == Side::gallery && model_.is_stored &&
                                     read_stored_template(*encoded, wanted.other_view));
    };
    if (!encoded->is_stored || verifier().needs().met_by(*encoded->image)) {
      at_hand.push_back(encoded);
    } else if (!judge(*encoded, *encoded->image) || !std::ranges::all_of(wants, is_ready)) {
      to_decode.push_back(encoded);
    }
  }

  if (!at_hand.empty()) fill_from_memory(std::move(at_hand), wants);
  if (!to_decode.empty()) fill_from_photos(std::move(to_decode), wants);
  for (const std::shared_ptr<Encoded>& encoded : changed) {
    if (encoded->is_stored) encoded->image.reset();
    snapshot_.cache.templates.measure(model_.serial, *encoded);
  }
}

Comparer::Wants Comparer::wants(Side side, std::span<const int> other_views) {
  Wants all;
  for (const int view : other_views) all.push_back({side, view});
  return all;
}

void Comparer::encode(const Encodings& faces, Side side, std::span<const int> other_views) {
  encode(faces, wants(side, other_views));
}

void Comparer::encode_for_all_pairs(const Encodings& gallery, const Encodings& probes) {
  const Wants as_gallery = wants(Side::gallery, views_among(probes));
  const Wants as_probe = wants(Side::probe, views_among(gallery));
  // A face on both sides is cropped once.
  const std::unordered_set<std::shared_ptr<Encoded>> enrolled(gallery.begin(), gallery.end());
  Encodings both;
  std::ranges::copy_if(probes, std::back_inserter(both),
                       [&](const auto& face) { return enrolled.contains(face); });
  Wants as_either = as_gallery;
  as_either.append_range(as_probe);
  encode(both, as_either);
  encode(gallery, as_gallery);
  encode(probes, as_probe);
}

std::optional<double> Comparer::score(const std::shared_ptr<Encoded>& gallery,
                                      const std::shared_ptr<Encoded>& probe) {
  if (!gallery->view || !probe->view) {
    const std::string& fault = gallery->fault.empty() ? probe->fault : gallery->fault;
    if (!fault.empty()) throw Error("{}", fault);
    return std::nullopt;
  }
  const methods::Matcher* pair = model_.verifier->matcher(*gallery->view, *probe->view);
  if (pair == nullptr) {
    if (gallery->pose.empty() || probe->pose.empty()) return std::nullopt;
    throw Error("model {} was not trained to compare pose {} with pose {}", quote(model_.name),
                quote(gallery->pose), quote(probe->pose));
  }
  const std::vector<float>& enrolled = template_for(*gallery, Side::gallery, *probe->view);
  const std::vector<float>& presented = template_for(*probe, Side::probe, *gallery->view);
  if (enrolled.empty() || presented.empty()) {
    encode_for_all_pairs({gallery}, {probe});
    if (!gallery->view || !probe->view) return std::nullopt;
  }
  if (!gallery->is_reference() && !probe->is_reference()) return std::nullopt;
  return pair->score(enrolled.data(), presented.data());
}

std::optional<double> Comparer::score(int64_t gallery_id, int64_t probe_id) {
  Shortcuts& shortcuts = model_.shortcuts;
  const uint64_t now = snapshot_.cache.templates.generation();
  const auto* gallery_view = shortcuts.find(gallery_id, Shortcuts::view_slot, now);
  const auto* probe_view = shortcuts.find(probe_id, Shortcuts::view_slot, now);
  if (gallery_view != nullptr && probe_view != nullptr) {
    const auto* gallery =
        shortcuts.find(gallery_id, Shortcuts::gallery_slot(probe_view->view), now);
    const auto* probe = shortcuts.find(probe_id, Shortcuts::probe_slot(gallery_view->view), now);
    if (gallery != nullptr && probe != nullptr && (gallery->is_reference || probe->is_reference)) {
      return model_.verifier->matcher(gallery->view, probe->view)
          ->score(gallery->values, probe->values);
    }
  }

  const std::shared_ptr<Encoded>& gallery = describe(gallery_id);
  const std::shared_ptr<Encoded>& probe = describe(probe_id);
  const std::optional<double> result = score(gallery, probe);
  const auto remember = [&](Encoded& face, Side side, int slot, int other_view) {
    const float* values = template_for(face, side, other_view).data();
    const auto view = static_cast<int16_t>(*face.view);
    shortcuts.put({face.id, now, nullptr, Shortcuts::view_slot, view});
    shortcuts.put({face.id, now, values, slot, view, face.is_reference()});
  };
  if (result) {
    remember(*gallery, Side::gallery, Shortcuts::gallery_slot(*probe->view), *probe->view);
    remember(*probe, Side::probe, Shortcuts::probe_slot(*gallery->view), *gallery->view);
  }
  return result;
}

std::optional<Image> Comparer::image_of(const Encoded& encoded, const methods::Needs& needs) {
  if (!encoded.fault.empty()) throw Error("{}", encoded.fault);
  const Image image =
      encoded.is_stored ? read_images(snapshot_, {&encoded.id, 1}, needs).front() : *encoded.image;
  return encoded.view && needs.met_by(image) ? std::optional(image) : std::nullopt;
}

std::vector<int> views_among(const Encodings& faces) {
  std::set<int> views;
  for (const std::shared_ptr<Encoded>& encoded : faces) {
    if (encoded->view) views.insert(*encoded->view);
  }
  return {views.begin(), views.end()};
}

}  // namespace face::store
