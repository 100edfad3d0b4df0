// Templates and scores. Scorer::describe() is in describe.cpp.
#include "store/scorer.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace face::store {

using methods::Side;

size_t Encoded::bytes() const {
  constexpr size_t place_in_cache = 128;
  size_t total = sizeof *this + place_in_cache + bytes_of(templates).size();
  for (const auto& values : templates) total += bytes_of(values).size();
  if (record) total += bytes_held(record->face);
  return face ? total + bytes_held(*face) : total;
}

const methods::Matcher* Scorer::matcher(Side side, int own_view, int other_view) const {
  return side == Side::gallery ? model_.matcher(own_view, other_view)
                               : model_.matcher(other_view, own_view);
}

bool Scorer::read_stored_template(Encoded& encoded, int probe_view) {
  Statement row = session_.database.query(
      "SELECT template FROM main.face_templates"
      " WHERE image_id = ?1 AND model = ?2 AND probe_view = ?3 AND view = ?4",
      encoded.id(), model_.name, probe_view, encoded.view);
  const size_t length = model_.matcher(*encoded.view, probe_view)->length();
  if (!row.step() || row.blob(0).size() != length * sizeof(float)) return false;
  encoded.template_for(Side::gallery, probe_view) = values_in<float>(row.blob(0));
  return true;
}

void Scorer::fill_from_memory(const Encodings& faces, const Filler& fill) {
  // A thread costs more to start than a few vectors do to encode.
  constexpr size_t share = 256;
  session_.job().for_each((faces.size() + share - 1) / share, [&](size_t part) {
    for (size_t i = part * share; i < std::min(faces.size(), (part + 1) * share); ++i) {
      fill(*faces[i], faces[i]->face ? *faces[i]->face : faces[i]->record->face);
    }
  });
}

void Scorer::fill_from_photos(Encodings faces, const Filler& fill) {
  // View by view, so that the matrices in use stay in the processor's cache.
  std::ranges::stable_sort(faces, {}, [](const auto& encoded) { return encoded->view; });
  std::vector<const ImageRecord*> photos;
  for (const std::shared_ptr<Encoded>& encoded : faces) photos.push_back(encoded->record.get());
  for_each_face(session_, photos, verifier().reads_colour(),
                [&](size_t i, const auto& face) { fill(*faces[i], *face); });
}

void Scorer::encode(const Encodings& faces, Side side, std::span<const int> other_views) {
  const auto lacks = [&](Encoded& encoded, int other_view) {
    return encoded.view && encoded.template_for(side, other_view).empty() &&
           matcher(side, *encoded.view, other_view) != nullptr;
  };
  const auto fill = [&](Encoded& encoded, const vision::Face& face) {
    if (!verifier().can_read(face)) encoded.view.reset();
    for (const int other_view : other_views) {
      if (!lacks(encoded, other_view)) continue;
      encoded.template_for(side, other_view) =
          matcher(side, *encoded.view, other_view)->encode(face, side);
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
    if (!encoded->face && !encoded->record) {
      encoded->record = std::make_unique<ImageRecord>(read_image(session_.database, encoded->id()));
    }
    const auto is_ready = [&](int view) {
      return !is_missing(view) ||
             (side == Side::gallery && model_.is_stored && read_stored_template(*encoded, view));
    };
    if (encoded->face || verifier().can_read(encoded->record->face)) {
      at_hand.push_back(encoded);
    } else if (!std::ranges::all_of(other_views, is_ready)) {
      to_decode.push_back(encoded);
    }
  }

  if (!at_hand.empty()) fill_from_memory(at_hand, fill);
  if (!to_decode.empty()) fill_from_photos(std::move(to_decode), fill);
  for (const std::shared_ptr<Encoded>& encoded : changed) {
    encoded->record.reset();
    session_.cache->templates.resize(encoded->key, encoded->bytes());
  }
}

void Scorer::encode_for_all_pairs(const Encodings& gallery, const Encodings& probes) {
  encode(gallery, Side::gallery, views_among(probes));
  encode(probes, Side::probe, views_among(gallery));
}

std::optional<double> Scorer::score(const std::shared_ptr<Encoded>& gallery,
                                    const std::shared_ptr<Encoded>& probe) {
  if (!gallery->view || !probe->view) {
    const std::string& fault = gallery->fault.empty() ? probe->fault : gallery->fault;
    if (!fault.empty()) throw Error("{}", fault);
    return std::nullopt;
  }
  const methods::Matcher* pair = model_.matcher(*gallery->view, *probe->view);
  if (pair == nullptr) {
    if (gallery->pose.empty() || probe->pose.empty()) return std::nullopt;
    throw Error("model {} was not trained to compare pose {} with pose {}", quote(model_.name),
                quote(gallery->pose), quote(probe->pose));
  }
  const std::vector<float>& enrolled = gallery->template_for(Side::gallery, *probe->view);
  const std::vector<float>& presented = probe->template_for(Side::probe, *gallery->view);
  if (enrolled.empty() || presented.empty()) {
    encode_for_all_pairs({gallery}, {probe});
    if (!gallery->view || !probe->view) return std::nullopt;
  }
  return pair->score(enrolled.data(), presented.data());
}

std::optional<double> Scorer::score(int64_t gallery_id, int64_t probe_id) {
  Shortcuts& shortcuts = model_.shortcuts;
  const uint64_t now = session_.cache->generation();
  const auto* gallery_view = shortcuts.find(gallery_id, Shortcuts::view_slot, now);
  const auto* probe_view = shortcuts.find(probe_id, Shortcuts::view_slot, now);
  if (gallery_view != nullptr && probe_view != nullptr) {
    const auto* gallery =
        shortcuts.find(gallery_id, Shortcuts::gallery_slot(probe_view->view), now);
    const auto* probe = shortcuts.find(probe_id, Shortcuts::probe_slot(gallery_view->view), now);
    if (gallery != nullptr && probe != nullptr) {
      return model_.matcher(gallery->view, probe->view)->score(gallery->values, probe->values);
    }
  }

  const std::shared_ptr<Encoded>& gallery = describe(gallery_id);
  const std::shared_ptr<Encoded>& probe = describe(probe_id);
  const std::optional<double> result = score(gallery, probe);
  const auto remember = [&](Encoded& face, Side side, int slot, int other_view) {
    const float* values = face.template_for(side, other_view).data();
    shortcuts.put({face.id(), now, nullptr, Shortcuts::view_slot, *face.view});
    shortcuts.put({face.id(), now, values, slot, *face.view});
  };
  if (result) {
    remember(*gallery, Side::gallery, Shortcuts::gallery_slot(*probe->view), *probe->view);
    remember(*probe, Side::probe, Shortcuts::probe_slot(*gallery->view), *gallery->view);
  }
  return result;
}

std::shared_ptr<const vision::Face> Scorer::face_of(const Encoded& encoded) {
  if (!encoded.fault.empty()) throw Error("{}", encoded.fault);
  std::shared_ptr<const vision::Face> face = encoded.face;
  if (!face) {
    const ImageRecord image = read_image(session_.database, encoded.id());
    const ImageRecord* const images[] = {&image};
    for_each_face(session_, images, verifier().reads_colour(),
                  [&](size_t, const auto& loaded) { face = loaded; });
  }
  return encoded.view && verifier().can_read(*face) ? face : nullptr;
}

std::vector<int> views_among(const Encodings& faces) {
  std::set<int> views;
  for (const std::shared_ptr<Encoded>& encoded : faces) {
    if (encoded->view) views.insert(*encoded->view);
  }
  return {views.begin(), views.end()};
}

}  // namespace face::store
