// The requests of one compiled network take turns, so each thread runs a copy of its own.
#include "vision/networks/network.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "support/error.h"
#include "support/files.h"
#include "vision/networks/openvino.h"

namespace face::vision {
namespace {

constexpr BlobFormat compiled_format{"FNET", 1, "compiled network"};

using Compiled = Owned<ov_compiled_model_t>;

Owned<ov_tensor_t> tensor_over(ov_element_type_e type, std::vector<int64_t> shape,
                               const void* data) {
  return make_owned(FACE_OV(tensor_free), [&](ov_tensor_t** made) {
    return FACE_OV(tensor_create_from_host_ptr)(type, {std::ssize(shape), shape.data()},
                                                const_cast<void*>(data), made);
  });
}

// It refers to `files`.
Owned<ov_model_t> read_graph(const NetworkFiles& files) {
  const Owned<ov_tensor_t> weights =
      files.weights.empty() ? Owned<ov_tensor_t>(nullptr, nullptr)
                            : tensor_over(U8, {std::ssize(files.weights)}, files.weights.data());
  return make_owned(FACE_OV(model_free), [&](ov_model_t** made) {
    return FACE_OV(core_read_model_from_memory_buffer)(openvino_core(), text_of(files.graph).data(),
                                                       files.graph.size(), weights.get(), made);
  });
}

// A length of 0 stands for any.
Compiled compile_graph(const NetworkFiles& files, std::span<const int64_t> shape) {
  const Owned<ov_model_t> model = read_graph(files);
  std::vector<ov_dimension_t> lengths;
  for (const int64_t length : shape) {
    lengths.push_back(length == 0 ? ov_dimension_t{-1, -1} : ov_dimension_t{length, length});
  }
  const int64_t rank = std::ssize(lengths);
  check_openvino(FACE_OV(model_reshape_single_input)(model.get(), {{rank, rank}, lengths.data()}));
  return make_owned(FACE_OV(compiled_model_free), [&](ov_compiled_model_t** made) {
    return FACE_OV(core_compile_model_props)(openvino_core(), model.get(), "CPU", 0, nullptr, made);
  });
}

// What is compiled suits one version of OpenVINO on one kind of processor.
uint64_t runtime_identity() {
  const Owned<const char> processor = make_owned(FACE_OV(free), [](const char** made) {
    return FACE_OV(core_get_property)(openvino_core(), "CPU", "FULL_DEVICE_NAME",
                                      const_cast<char**>(made));
  });
  ov_version_t version{};
  check_openvino(FACE_OV(get_openvino_version)(&version));
  const Owned<ov_version_t> owner(&version, FACE_OV(version_free));
  return hash64(bytes_of(fmt::format("{} {}", version.buildNumber, processor.get())));
}

// Only published networks are kept, which bounds the folder and copies nobody's private weights.
std::optional<std::filesystem::path> compiled_path(const NetworkFiles& files,
                                                   std::span<const int64_t> shape) {
  const PublishedNetwork* published = find_published(files);
  const std::optional<std::filesystem::path> folder = cache_folder();
  if (published == nullptr || !folder) return std::nullopt;
  return *folder / "compiled" /
         fmt::format("{:.16}-{}-{:016x}", published->files.front().sha256, fmt::join(shape, "x"),
                     runtime_identity());
}

// Null if the file is missing or damaged. The result refers to `file`, which receives its bytes.
Compiled import_compiled(const std::filesystem::path& path, Bytes& file) try {
  file = read_file(path);
  const std::string_view content = text_of(ByteReader(file, compiled_format).view());
  return make_owned(FACE_OV(compiled_model_free), [&](ov_compiled_model_t** made) {
    return FACE_OV(core_import_model)(openvino_core(), content.data(), content.size(), "CPU", made);
  });
} catch (const Error&) {
  return {nullptr, nullptr};
}

// A folder that cannot be written only costs the next process its time.
void export_compiled(const Compiled& compiled, const std::filesystem::path& path) try {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  const PendingFile draft(path);
  check_openvino(FACE_OV(compiled_model_export_model)(compiled.get(), draft.path().c_str()));
  ByteWriter writer(compiled_format);
  writer.array(read_file(draft.path()));
  write_file(path, std::move(writer).seal());
} catch (const Error&) {
  return;
}

std::vector<float> input_values(const cv::Mat& image, const Levels& levels) {
  std::vector<float> values(3 * image.total());
  const size_t pixel_step = levels.interleaved ? 3 : 1;
  for (size_t channel = 0; channel < 3; ++channel) {
    const float mean = levels.mean[channel];
    const float scale = levels.scale[channel];
    float* value = &values[channel * (levels.interleaved ? 1 : image.total())];
    for (int row = 0; row < image.rows; ++row) {
      const uint8_t* level = image.ptr(row) + (levels.blue_first ? channel : 2 - channel);
      for (int column = 0; column < image.cols; ++column, level += 3, value += pixel_step) {
        *value = (static_cast<float>(*level) - mean) * scale;
      }
    }
  }
  return values;
}

// The only output's if `name` is null.
std::vector<float> output_values(const ov_infer_request_t* request, const char* name) {
  const auto tensor = make_owned(FACE_OV(tensor_free), [&](ov_tensor_t** made) {
    return name != nullptr ? FACE_OV(infer_request_get_tensor)(request, name, made)
                           : FACE_OV(infer_request_get_output_tensor)(request, made);
  });
  ov_element_type_e type{};
  size_t size = 0;
  void* data = nullptr;
  check_openvino(FACE_OV(tensor_get_element_type)(tensor.get(), &type));
  check_openvino(FACE_OV(tensor_get_size)(tensor.get(), &size));
  check_openvino(FACE_OV(tensor_data)(tensor.get(), &data));
  const std::span values(static_cast<const float*>(data), size);
  if (type != F32 || !std::ranges::all_of(values, [](float x) { return std::isfinite(x); })) {
    throw Error("the network's output is not made of finite floating-point numbers");
  }
  return {values.begin(), values.end()};
}

}  // namespace

struct Network::Copy {
  Bytes imported;
  Compiled compiled;
  Owned<ov_infer_request_t> request;
};

Network::Network(NetworkFiles files) : files_(std::move(files)) {
  const size_t bytes = files_.graph.size() + files_.weights.size();
  if (files_.graph.empty() || bytes > max_network_bytes) {
    throw Error("the network has {} bytes; expected an ONNX or OpenVINO file of up to {} MB", bytes,
                max_network_bytes / 1'000'000);
  }
}

Network::~Network() = default;

Network::Ports Network::ports() const {
  const Owned<ov_model_t> model = read_graph(files_);
  size_t inputs = 0;
  size_t outputs = 0;
  check_openvino(FACE_OV(model_inputs_size)(model.get(), &inputs));
  check_openvino(FACE_OV(model_outputs_size)(model.get(), &outputs));
  if (inputs != 1) throw Error("the network has {} inputs; expected one image", inputs);

  Ports ports;
  const auto input = make_owned(FACE_OV(output_const_port_free), [&](auto** made) {
    return FACE_OV(model_const_input)(model.get(), made);
  });
  ov_partial_shape_t shape{};
  check_openvino(FACE_OV(port_get_partial_shape)(input.get(), &shape));
  const Owned<ov_partial_shape_t> owner(&shape, FACE_OV(partial_shape_free));
  for (const ov_dimension_t& length :
       std::span(shape.dims, shape.dims != nullptr ? shape.rank.max : 0)) {
    ports.input.push_back(length.min == length.max ? std::max<int64_t>(length.min, 0) : 0);
  }
  for (size_t i = 0; i < outputs; ++i) {
    const auto output = make_owned(FACE_OV(output_const_port_free), [&](auto** made) {
      return FACE_OV(model_const_output_by_index)(model.get(), i, made);
    });
    char* name = nullptr;
    const bool is_named = FACE_OV(port_get_any_name)(output.get(), &name) == OK;
    const Owned<const char> name_owner(name, FACE_OV(free));
    ports.outputs.emplace_back(is_named ? name : "");
  }
  return ports;
}

Network::Copy Network::compile(const Shape& shape) const {
  const std::optional<std::filesystem::path> path = compiled_path(files_, shape);
  Bytes imported;
  Compiled compiled = path ? import_compiled(*path, imported) : Compiled(nullptr, nullptr);
  if (!compiled) {
    compiled = compile_graph(files_, shape);
    if (path) export_compiled(compiled, *path);
  }
  auto request = make_owned(FACE_OV(infer_request_free), [&](ov_infer_request_t** made) {
    return FACE_OV(compiled_model_create_infer_request)(compiled.get(), made);
  });
  return {std::move(imported), std::move(compiled), std::move(request)};
}

const Pool<Network::Copy>& Network::copies_for(const Shape& shape) const {
  // The copies of a large network together stay within the limit on one.
  const size_t most_copies = max_network_bytes / (files_.graph.size() + files_.weights.size());
  const auto make = [this, shape] { return compile(shape); };
  const std::lock_guard lock(mutex_);
  return copies_.try_emplace(shape, make, most_copies).first->second;
}

std::vector<std::vector<float>> Network::run(const cv::Mat& image, const Levels& levels,
                                             Sizes sizes,
                                             std::span<const std::string> outputs) const {
  const auto shape_for = [&](int64_t rows, int64_t columns) {
    return levels.interleaved ? Shape{1, rows, columns, 3} : Shape{1, 3, rows, columns};
  };
  const Shape shape = shape_for(image.rows, image.cols);
  const std::vector<float> values = input_values(image, levels);
  const auto input = tensor_over(F32, {shape.begin(), shape.end()}, values.data());
  return copies_for(sizes == Sizes::few ? shape : shape_for(0, 0)).use([&](const Copy& copy) {
    check_openvino(FACE_OV(infer_request_set_input_tensor)(copy.request.get(), input.get()));
    check_openvino(FACE_OV(infer_request_infer)(copy.request.get()));
    std::vector<std::vector<float>> results;
    if (outputs.empty()) results.push_back(output_values(copy.request.get(), nullptr));
    for (const std::string& name : outputs) {
      results.push_back(output_values(copy.request.get(), name.c_str()));
    }
    return results;
  });
}

}  // namespace face::vision
