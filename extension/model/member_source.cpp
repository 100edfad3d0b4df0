#include "model/member_source.h"

#include <algorithm>

#include "model/header.h"
#include "support/error.h"

namespace face::methods {
namespace {

// Of all pairs together, since a few bytes of a stranger's model can add a pair.
constexpr size_t most_template_numbers = size_t{1} << 25;

// Angles that were only estimated must not overrule a member's view of the same name.
std::optional<int> member_view(const Verifier& member, const ViewTable& views, int view) {
  const vision::Pose& pose = views.poses()[view];
  if (views.is_estimated(view)) {
    if (const auto named = member.view_of({pose.name})) return named;
  }
  return member.view_of(pose);
}

struct MemberSource final : Source {
  Needs needs() const override {
    Needs all;
    for (const auto& member : members) all = united(all, member->needs());
    return all;
  }

  Eigen::MatrixXf features(FaceBatch& faces, ViewPair pair, Side side) const override {
    Eigen::MatrixXf all;
    for (const Matcher* member : weighted.at(pair)) {
      const Eigen::MatrixXf templates = member->encode(faces, side);
      all.conservativeResize(all.rows() + templates.rows(), templates.cols());
      all.bottomRows(templates.rows()) = templates;
    }
    return all;
  }

  int variant(ViewPair pair, Side side) const override {
    return 2 * (pair.gallery * views.size() + pair.probe) + static_cast<int>(side);
  }

  // As the first member that reads pixels sees it.
  vision::Pixels crop(const Image& image, int view) const override {
    for (const auto& member : members) {
      const std::optional<int> own = member_view(*member, views, view);
      if (own && member->needs().photo) return member->source().crop(image, *own);
    }
    throw Error("no member of this fusion crops a photo in pose {}",
                quote(views.poses()[view].name));
  }

  Members members;
  ViewTable views;
  std::map<ViewPair, std::vector<const Matcher*>> weighted;
};

}  // namespace

Needs united(Needs all, const Needs& own) {
  all.photo = all.photo || own.photo;
  all.vector = all.vector || own.vector;
  all.sees_brightness = all.sees_brightness || own.sees_brightness;
  all.parts = {all.parts.grey || own.parts.grey, all.parts.colour || own.parts.colour};
  all.sources.append_range(own.sources);
  return all;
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

Verifier::Parts read_fusion(ByteReader& reader,
                            const std::function<Members::value_type(ByteView)>& load_member) {
  const auto source = std::make_shared<MemberSource>();
  const int depth = reader.value<uint8_t>();
  const size_t count = reader.count();
  reader.require(count >= 2 && count <= most_members, "a fusion has too few members, or too many");
  for (size_t i = 0; i < count; ++i) {
    // Checked before the member is loaded, which bounds the recursion.
    const ByteView blob = reader.view();
    reader.require(depth <= deepest_fusion && fusion_depth(blob) < depth,
                   "its fusions are nested too deeply");
    source->members.push_back(load_member(blob));
  }
  source->views = ViewTable::read(reader);

  Verifier::Parts parts{source, source->views};
  size_t numbers = 0;
  read_pairs(reader, parts.views, [&](ViewPair pair) {
    const std::vector<const Matcher*> matchers = matchers_for(source->members, parts.views, pair);
    reader.require(!matchers.empty(), "a fusion has a pair of views that a member lacks");
    const Combiner combiner = Combiner::read(reader, count);
    std::vector<const Scorer*> scorers;
    for (size_t i = 0; i < count; ++i) {
      scorers.push_back(&matchers[i]->scorer);
      numbers += matchers[i]->length();
      if (combiner.inputs[i].weight != 0) source->weighted[pair].push_back(matchers[i]);
    }
    reader.require(numbers <= most_template_numbers, "its templates are too long");
    parts.pairs.push_back({pair, combiner.compile(scorers)});
  });
  return parts;
}

}  // namespace face::methods
