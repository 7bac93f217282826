#include "tflite/builder.h"

#define FLATBUFFERS_LOCALE_INDEPENDENT 0
#include <flatbuffers/flatbuffers.h>
#include <flatbuffers/flexbuffers.h>

#include "cli/values.h"

namespace gltensor::test {
namespace {

flatbuffers::Offset<void> write_table(flatbuffers::FlatBufferBuilder& out, const Flat& table) {
  std::map<int, flatbuffers::Offset<void>> parts;
  for (const auto& entry : table.fields) {
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (std::is_same_v<T, std::string>) {
            parts[entry.first] = out.CreateString(value).Union();
          } else if constexpr (std::is_same_v<T, Inner>) {
            parts[entry.first] = write_table(out, value.only.at(0));
          } else if constexpr (std::is_same_v<T, Flats>) {
            std::vector<flatbuffers::Offset<void>> members;
            members.reserve(value.size());
            for (const Flat& member : value) members.push_back(write_table(out, member));
            parts[entry.first] = out.CreateVector(members).Union();
          } else if constexpr (!std::is_arithmetic_v<T>) {
            parts[entry.first] = out.CreateVector(value).Union();
          }
        },
        entry.second);
  }
  const flatbuffers::uoffset_t start = out.StartTable();
  for (const auto& entry : table.fields) {
    const flatbuffers::voffset_t slot =
        flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(entry.first));
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (std::is_arithmetic_v<T>) {
            out.AddElement(slot, value);
          } else {
            out.AddOffset(slot, parts[entry.first]);
          }
        },
        entry.second);
  }
  return {out.EndTable(start)};
}

std::string little_endian(std::size_t value, std::size_t size) { return {reinterpret_cast<const char*>(&value), size}; }

}  // namespace

std::string Flat::bytes(const char* identifier) const {
  flatbuffers::FlatBufferBuilder out;
  out.Finish(write_table(out, *this), identifier);
  return {reinterpret_cast<const char*>(out.GetBufferPointer()), out.GetSize()};
}

int LiteBuilder::tensor(const std::string& name, const Int32s& shape, Flat more) {
  more.fields.insert({{0, shape}, {3, name}});
  tensors_.push_back(std::move(more));
  return count_of(tensors_) - 1;
}

int LiteBuilder::buffer(const std::string& bytes) {
  buffers_.push_back({{{0, bytes}}});
  return count_of(buffers_) - 1;
}

int LiteBuilder::weight(const Array& values, Flat more) {
  const HostData data = cli::values_of(values.constant());
  const std::uint8_t type = values.type == DataType::float32 ? 0 : values.type == DataType::float16 ? 1 : 2;
  more.fields.insert({{1, type}, {2, buffer({data.data<char>(), data.bytes().size()})}});
  return tensor("weight", {values.shape.begin(), values.shape.end()}, std::move(more));
}

void LiteBuilder::node(Builtin code, const Int32s& from, const Int32s& to, const Flat& options) {
  nodes_.push_back({{{0, count_of(codes_)}, {1, from}, {2, to}, {4, Inner{{options}}}}});
  codes_.push_back({{{3, static_cast<std::int32_t>(code)}}});
}

void LiteBuilder::custom(const std::string& name, const Int32s& from, const Int32s& to,
                         const std::map<std::string, std::vector<float>>& options) {
  flexbuffers::Builder flex;
  flex.Map([&] {
    for (const auto& [key, values] : options)
      values.size() == 1 ? flex.Float(key.c_str(), values[0]) : flex.Vector(key.c_str(), values.data(), values.size());
  });
  flex.Finish();
  nodes_.push_back({{{0, count_of(codes_)},
                     {1, from},
                     {2, to},
                     {5, std::string(flex.GetBuffer().begin(), flex.GetBuffer().end())}}});
  codes_.push_back({{{0, std::uint8_t{32}}, {1, name}}});
}

std::string LiteBuilder::bytes() const {
  const Flat subgraph{{{0, tensors_}, {1, inputs}, {2, outputs}, {3, nodes_}}};
  return Flat{{{0, 3}, {1, codes_}, {2, Flats{subgraph}}, {4, buffers_}, {6, metadata}}}.bytes("TFL3");
}

Flat int8_steps(float scale, std::int64_t zero) {
  return {{{1, std::uint8_t{9}}, {4, Inner{{Flat{{{2, std::vector{scale}}, {3, Index{zero}}}}}}}}};
}

std::string zip_of(const std::vector<std::pair<std::string, std::string>>& members, int method) {
  std::string body;
  std::string directory;
  for (const auto& [name, bytes] : members) {
    const std::string shared = little_endian(20, 4) + little_endian(method, 2) + little_endian(0, 8) +
                               little_endian(bytes.size(), 4) + little_endian(bytes.size(), 4) +
                               little_endian(name.size(), 4);
    directory.append("PK\1\2")
        .append(2, '\0')
        .append(shared)
        .append(10, '\0')
        .append(little_endian(body.size(), 4))
        .append(name);
    body.append("PK\3\4").append(shared).append(name).append(bytes);
  }
  return body + directory + "PK\5\6" + little_endian(0, 4) + little_endian(members.size(), 2) +
         little_endian(members.size(), 2) + little_endian(directory.size(), 4) + little_endian(body.size(), 6);
}

std::string colour_classifier() {
  LiteBuilder model;
  const int pixels = model.input("pixels", {1, 6, 6, 3}, int8_steps(1.0F / 200, -100));
  model.outputs = {model.tensor("scores", {1, 3}, int8_steps(1.0F / 250, -128))};
  model.node(Builtin::mean, {pixels, model.weight({{2}, DataType::int32, {1, 2}})}, model.outputs);
  const Flat range{{{0, std::uint8_t{1}}, {1, Inner{{Flat{{{0, std::vector{0.0F}}, {1, std::vector{255.0F}}}}}}}}};
  const Flat labels{{{0, std::string("labels.txt")}, {2, std::uint8_t{2}}}};
  const Flat ports{{{2, Flats{Flat{{{4, Flats{range}}}}}}, {3, Flats{Flat{{{6, Flats{labels}}}}}}}};
  model.metadata = {
      Flat{{{0, std::string("TFLITE_METADATA")}, {1, model.buffer(Flat{{{3, Flats{ports}}}}.bytes("M001"))}}}};
  return model.bytes() + zip_of({{"readme.txt", "no labels"}, {"labels.txt", "\xef\xbb\xbfred\r\ngreen\r\nblue\r\n"}});
}

}  // namespace gltensor::test
