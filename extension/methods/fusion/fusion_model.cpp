#include "methods/fusion/fusion_model.h"

#include <algorithm>

#include "methods/envelope.h"
#include "methods/fusion/fused_matcher.h"
#include "support/error.h"

namespace face::methods {
namespace {

constexpr size_t longest_template = size_t{1} << 21;

// Angles that were only estimated must not overrule a member's view of the same name.
std::optional<int> member_view(const Verifier& member, const ViewTable& views, int view) {
  const vision::Pose& pose = views.poses()[view];
  if (views.is_estimated(view)) {
    if (const auto named = member.view_of({pose.name})) return named;
  }
  return member.view_of(pose);
}

// Each member's depth is checked before it is loaded, which bounds the recursion.
Members read_members(ByteReader& reader, const Permissions& permissions) {
  const int depth = reader.value<uint8_t>();
  const size_t count = reader.count();
  reader.require(count >= 2 && count <= most_members, "a fusion has too few members, or too many");
  Members members;
  for (size_t i = 0; i < count; ++i) {
    const ByteView blob = reader.view();
    reader.require(depth <= deepest_fusion && fusion_depth(blob) < depth,
                   "its fusions are nested too deeply");
    members.push_back(load_verifier(blob, permissions));
  }
  return members;
}

class FusedVerifier final : public Verifier {
 public:
  FusedVerifier(ByteReader& reader, const Permissions& permissions)
      : members_(read_members(reader, permissions)), views_(ViewTable::read(reader)) {
    for (size_t left = reader.count(); left > 0; --left) {
      const ViewPair pair = pairs_.emplace_back(reader.value<ViewPair>());
      reader.require(std::min(pair.gallery, pair.probe) >= 0 &&
                         std::max(pair.gallery, pair.probe) < views_.size(),
                     "a pair refers to a missing view");
      const std::vector<const Matcher*> matchers = matchers_for(members_, views_, pair);
      reader.require(!matchers.empty(), "a fusion has a pair of views that a member lacks");
      matchers_.push_back(fuse_matchers(matchers, Combiner::read(reader, members_.size())));
      reader.require(matchers_.back()->length() <= longest_template, "its templates are too long");
    }
    reader.require(!pairs_.empty(), "it has no pair of views");
  }

  const std::vector<vision::Pose>& views() const override { return views_.poses(); }
  bool can_read(const vision::Face& face) const override { return all_can_read(members_, face); }
  bool reads_colour() const override { return any_reads_colour(members_); }

  bool reads_stored_vectors() const override {
    return std::ranges::any_of(members_, &Verifier::reads_stored_vectors);
  }

  std::optional<int> view_of(const vision::Pose& pose) const override {
    return views_.view_of(pose);
  }

  const Matcher* matcher(int gallery_view, int probe_view) const override {
    const auto pair = views_.nearest_pair({gallery_view, probe_view}, pairs_);
    return pair ? matchers_[*pair].get() : nullptr;
  }

  // As the first member that reads pixels sees it.
  vision::Pixels crop(const vision::Face& face, int view) const override {
    for (const auto& member : members_) {
      const std::optional<int> own = member_view(*member, views_, view);
      if (own && !member->reads_stored_vectors()) return member->crop(face, *own);
    }
    throw Error("no member of this fusion crops a photo in pose {}", quote(views()[view].name));
  }

  vision::Pixels synthesise(const vision::Face& /*face*/, int /*view*/,
                            int /*to_view*/) const override {
    throw Error("method {} does not generate views; name one of its members", fusion_name);
  }

 private:
  Members members_;
  ViewTable views_;
  std::vector<ViewPair> pairs_;
  std::vector<std::unique_ptr<const Matcher>> matchers_;  // of each pair
};

}  // namespace

bool all_can_read(const Members& members, const vision::Face& face) {
  return std::ranges::all_of(members, [&](const auto& member) { return member->can_read(face); });
}

bool any_reads_colour(const Members& members) {
  return std::ranges::any_of(members, &Verifier::reads_colour);
}

std::vector<const Matcher*> matchers_for(const Members& members, const ViewTable& views,
                                         ViewPair pair) {
  std::vector<const Matcher*> matchers;
  for (const auto& member : members) {
    const std::optional<int> gallery = member_view(*member, views, pair.gallery);
    const std::optional<int> probe = member_view(*member, views, pair.probe);
    const Matcher* matcher = gallery && probe ? member->matcher(*gallery, *probe) : nullptr;
    if (matcher == nullptr) return {};
    matchers.push_back(matcher);
  }
  return matchers;
}

int fusion_depth(ByteView model_blob) {
  OpenModel model = open_model(model_blob);
  return model.info.method == fusion_name ? model.payload.value<uint8_t>() : 0;
}

void write_fusion(ByteWriter& writer, std::span<const Bytes> members, const ViewTable& views,
                  const std::map<ViewPair, Combiner>& pairs) {
  int deepest = 0;
  for (const Bytes& blob : members) deepest = std::max(deepest, fusion_depth(blob));
  writer.value<uint8_t>(deepest + 1);
  writer.value<uint64_t>(members.size());
  for (const Bytes& blob : members) writer.array(blob);
  views.write(writer);
  writer.value<uint64_t>(pairs.size());
  for (const auto& [pair, combiner] : pairs) {
    writer.value(pair);
    combiner.write(writer);
  }
}

std::shared_ptr<const Verifier> read_fusion(ByteReader& reader, const Permissions& permissions) {
  return std::make_shared<const FusedVerifier>(reader, permissions);
}

}  // namespace face::methods
