// Templates and scores. Comparer::describe() is in describe.cpp.
#include "store/scoring/comparer.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "store/images/measurements.h"
#include "store/scoring/embed.h"

namespace face::store {

using methods::Side;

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
  encoded.flaw = model_.references.flaw({image, parts});
  return true;
}

void Comparer::fill_from_memory(const Encodings& faces, const Filler& fill) {
  // A thread costs more to start than a few vectors do to encode.
  const size_t share = faces.front()->image->chip ? 1 : 256;
  snapshot_.session.job().for_each((faces.size() + share - 1) / share, [&](size_t part) {
    for (size_t i = part * share; i < std::min(faces.size(), (part + 1) * share); ++i) {
      fill(*faces[i], *faces[i]->image);
    }
  });
}

void Comparer::fill_from_photos(Encodings faces, const Filler& fill) {
  // View by view, so that the matrices in use stay in the processor's cache.
  std::ranges::stable_sort(faces, {}, [](const auto& encoded) { return encoded->view; });
  std::vector<const Image*> photos;
  for (const std::shared_ptr<Encoded>& encoded : faces) photos.push_back(encoded->image.get());
  for_each_chip(snapshot_, photos, verifier().needs().parts, [&](size_t i, const Chip& chip) {
    Image image = *photos[i];
    image.chip = chip;
    fill(*faces[i], image);
  });
}

void Comparer::encode(const Encodings& faces, Side side, std::span<const int> other_views) {
  const auto lacks = [&](Encoded& encoded, int other_view) {
    return encoded.view && template_for(encoded, side, other_view).empty() &&
           matcher(side, *encoded.view, other_view) != nullptr;
  };
  const auto fill = [&](Encoded& encoded, const Image& image) {
    if (!verifier().needs().met_by(image)) encoded.view.reset();
    if (encoded.view) judge(encoded, image);
    for (const int other_view : other_views) {
      if (!lacks(encoded, other_view)) continue;
      template_for(encoded, side, other_view) =
          matcher(side, *encoded.view, other_view)->encode(image, side);
    }
  };

  Encodings changed;
  Encodings at_hand;
  Encodings to_decode;
  std::unordered_set<const Encoded*> seen;
  for (const std::shared_ptr<Encoded>& encoded : faces) {
    const auto is_missing = [&](int view) { return lacks(*encoded, view); };
    if (std::ranges::none_of(other_views, is_missing) || !seen.insert(encoded.get()).second)
      continue;
    changed.push_back(encoded);
    if (!encoded->image) {
      encoded->image = std::make_unique<Image>(read_image(snapshot_.database, encoded->id));
    }
    if (encoded->is_stored && (model_.needs_reference() || verifier().needs().parts.colour)) {
      recall_measurements(snapshot_, *encoded->image);
    }
    const auto is_ready = [&](int view) {
      return !is_missing(view) ||
             (side == Side::gallery && model_.is_stored && read_stored_template(*encoded, view));
    };
    if (!encoded->is_stored || verifier().needs().met_by(*encoded->image)) {
      at_hand.push_back(encoded);
    } else if (!judge(*encoded, *encoded->image) || !std::ranges::all_of(other_views, is_ready)) {
      to_decode.push_back(encoded);
    }
  }

  if (!at_hand.empty()) fill_from_memory(at_hand, fill);
  if (!to_decode.empty()) fill_from_photos(std::move(to_decode), fill);
  for (const std::shared_ptr<Encoded>& encoded : changed) {
    if (encoded->is_stored) encoded->image.reset();
    snapshot_.cache.templates.measure(model_.serial, *encoded);
  }
}

void Comparer::encode_for_all_pairs(const Encodings& gallery, const Encodings& probes) {
  encode(gallery, Side::gallery, views_among(probes));
  encode(probes, Side::probe, views_among(gallery));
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
