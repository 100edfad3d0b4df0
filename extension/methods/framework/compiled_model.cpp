#include "methods/framework/compiled_model.h"

#include <algorithm>
#include <set>

namespace face::methods {
namespace {

vision::Frame read_frame(ByteReader& reader, const vision::CropLayout& layout) {
  vision::Frame frame{.width = layout.width, .height = layout.height};
  frame.anchors = reader.array<vision::Complex>();
  frame.points = reader.value<int32_t>();
  reader.require(is_valid(frame), "a view's landmarks are out of range");
  return frame;
}

CompiledPair read_pair(ByteReader& reader, EncoderReader& encoders, const CompiledModel& model) {
  CompiledPair pair{reader.value<ViewPair>(), Scorer::read(reader, encoders), encoders.read(),
                    encoders.read()};
  for (const int view : {pair.views.gallery, pair.views.probe}) {
    reader.require(view >= 0 && view < model.views.size(), "a pair refers to a missing view");
  }
  const Index pixels = Index{model.frames.front().width} * model.frames.front().height;
  for (const Encoder& image : {pair.probe_as_gallery, pair.gallery_as_probe}) {
    reader.require(!image || image.length() == pixels, "a generated view has the wrong size");
  }
  return pair;
}

}  // namespace

void CompiledModel::write(ByteWriter& writer) const {
  for (const bool flag : {preparation.contrast, preparation.shift, symmetric}) {
    writer.value<uint8_t>(flag ? 1 : 0);
  }
  views.write(writer);
  for (const vision::Frame& frame : frames) {
    writer.array(frame.anchors);
    writer.value<int32_t>(frame.points);
  }

  std::vector<Encoder> all;
  for (const CompiledPair& pair : pairs) {
    std::ranges::copy(pair.scorer.encoders(), std::back_inserter(all));
    all.insert(all.end(), {pair.probe_as_gallery, pair.gallery_as_probe});
  }
  EncoderWriter encoders(writer, all);
  writer.value<uint64_t>(pairs.size());
  for (const CompiledPair& pair : pairs) {
    writer.value(pair.views);
    pair.scorer.write(writer, encoders);
    encoders.write(pair.probe_as_gallery);
    encoders.write(pair.gallery_as_probe);
  }
}

CompiledModel CompiledModel::read(ByteReader& reader, const Recipe& recipe) {
  CompiledModel model;
  for (bool* flag : {&model.preparation.contrast, &model.preparation.shift, &model.symmetric}) {
    *flag = reader.value<uint8_t>() != 0;
  }
  model.views = ViewTable::read(reader);
  for (int view = 0; view < model.views.size(); ++view) {
    model.frames.push_back(read_frame(reader, recipe.crop));
  }

  EncoderReader encoders(reader, feature_count(recipe));
  std::set<ViewPair> seen;
  for (size_t left = reader.count(); left > 0; --left) {
    model.pairs.push_back(read_pair(reader, encoders, model));
    reader.require(seen.insert(model.pairs.back().views).second, "a pair of views is repeated");
  }
  reader.require(!model.pairs.empty(), "it has no pair of views");
  return model;
}

}  // namespace face::methods
