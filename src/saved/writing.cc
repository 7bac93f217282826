#include <map>

#include "core/files.h"
#include "core/format.h"
#include "flat/library.h"
#include "graph/fold.h"
#include "saved/fields.h"
#include "saved/format.h"

namespace gltensor::saved {
namespace {

using Offset = flatbuffers::Offset<void>;

class Encoder {
 public:
  /// The view is good for as long as this is.
  std::string_view encode(const compiler::PlanContents& contents) {
    const Offset table = table_of(contents);
    const Offset root = finish({stored(kVersion), builder_.CreateVector(blobs_).Union(), table});
    builder_.Finish(root, std::string(kIdentifier).c_str());
    return {reinterpret_cast<const char*>(builder_.GetBufferPointer()), builder_.GetSize()};
  }

 private:
  struct Number {
    std::int64_t value;
    std::int64_t fallback = 0;
  };
  /// A null offset leaves the field out.
  using Field = std::variant<Offset, Number, double>;

  /// The builder does not check its own limit.
  void make_room(std::size_t bytes) const {
    constexpr std::int64_t kMargin = 1 << 24;
    if (static_cast<std::int64_t>(builder_.GetSize() + bytes) > kLargestFile - kMargin)
      fail(ErrorCode::limit_exceeded, "a saved plan cannot have more than {} bytes", kLargestFile - kMargin);
  }

  Offset finish(const std::vector<Field>& fields) {
    make_room(0);
    const flatbuffers::uoffset_t start = builder_.StartTable();
    for (std::size_t i = 0; i < fields.size(); ++i) {
      const flatbuffers::voffset_t field = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(i));
      if (const auto* offset = std::get_if<Offset>(&fields[i])) builder_.AddOffset(field, *offset);
      if (const auto* number = std::get_if<Number>(&fields[i]))
        builder_.AddElement(field, number->value, number->fallback);
      if (const auto* real = std::get_if<double>(&fields[i])) builder_.AddElement(field, *real, 0.0);
    }
    return {builder_.EndTable(start)};
  }

  Offset table_of(const Table auto& x) {
    std::vector<Field> fields;
    for_each_field(x, [&](int /*field*/, const auto& member) { fields.push_back(this->stored(member)); });
    return finish(fields);
  }

  template <class Stored, class Range>
  Offset list_of(const Range& values) {
    const std::vector<Stored> list(values.begin(), values.end());
    make_room(list.size() * sizeof(Stored));
    return list.empty() ? Offset() : builder_.CreateVector(list).Union();
  }

  /// Each goes in once, however many tables have it.
  std::int64_t blob_of(std::string_view bytes) {
    const auto [known, is_new] = numbers_.try_emplace({bytes.data(), bytes.size()}, std::ssize(blobs_));
    if (!is_new) return known->second;
    constexpr std::size_t kAlignment = 16;  // a texel's, which a driver may ask of what it uploads
    make_room(bytes.size());
    builder_.ForceVectorAlignment(bytes.size(), 1, kAlignment);
    const auto* start = reinterpret_cast<const std::uint8_t*>(bytes.empty() ? "" : bytes.data());
    blobs_.push_back(finish({builder_.CreateVector(start, bytes.size()).Union()}));
    return known->second;
  }

  static Field stored(Integer auto x) { return Number{static_cast<std::int64_t>(x)}; }
  static Field stored(std::floating_point auto x) { return double{x}; }
  template <Integer T>
  static Field stored(const std::optional<T>& x) {
    return Number{x ? static_cast<std::int64_t>(*x) : kNone, kNone};
  }
  Field stored(const std::string& x) {
    make_room(x.size());
    return x.empty() ? Offset() : builder_.CreateString(x).Union();
  }
  Field stored(const Shape& x) { return list_of<std::int64_t>(x); }
  Field stored(const std::vector<float>& x) { return list_of<double>(x); }
  template <Integer T>
  Field stored(const std::vector<T>& x) {
    return list_of<std::int64_t>(x);
  }
  Field stored(const std::vector<std::optional<std::size_t>>& x) {
    std::vector<std::int64_t> positions;
    positions.reserve(x.size());
    for (const std::optional<std::size_t>& position : x) positions.push_back(std::get<Number>(stored(position)).value);
    return stored(positions);
  }
  Field stored(const std::vector<std::string>& x) {
    std::vector<Offset> strings;
    for (const std::string& name : x) {
      make_room(name.size());
      strings.push_back(builder_.CreateString(name).Union());
    }
    return list_of<Offset>(strings);
  }
  template <Table T>
  Field stored(const std::vector<T>& x) {
    std::vector<Offset> tables;
    tables.reserve(x.size());
    for (const T& element : x) tables.push_back(table_of(element));
    return list_of<Offset>(tables);
  }
  Field stored(const Table auto& x) { return table_of(x); }
  template <Table T>
  Field stored(const std::optional<T>& x) {
    return x ? table_of(*x) : Offset();
  }
  Field stored(const std::shared_ptr<const Blueprint>& x) { return x ? table_of(*x) : Offset(); }
  Field stored(const compiler::PackedPtr& x) { return Number{blob_of(x->bytes), kNone}; }
  Field stored(const graph::ValuesPtr& x) {
    if (!x) return Offset();
    const std::string_view bytes = x->bytes();
    return table_of(StoredValues{x->type(), std::make_shared<compiler::Packed>(bytes)});
  }
  Field stored(const graph::NodePtr& x) { return x ? table_of(StoredLeaf{x->shape, graph::fold(x)}) : Offset(); }
  Field stored(const Contents& x) {
    using Holds = StoredContents::Holds;
    StoredContents contents;
    if (std::holds_alternative<Blueprint::Input>(x)) contents = {Holds::input};
    if (std::holds_alternative<Blueprint::Output>(x)) contents = {Holds::output};
    if (const auto* result = std::get_if<Blueprint::Precomputed>(&x)) contents = {Holds::precomputed, result->output};
    if (const auto* packed = std::get_if<compiler::PackedPtr>(&x))
      contents = {Holds::packed, static_cast<std::size_t>(blob_of((*packed)->bytes))};
    return table_of(contents);
  }

  flatbuffers::FlatBufferBuilder builder_;
  std::vector<Offset> blobs_;
  std::map<std::pair<const void*, std::size_t>, std::int64_t> numbers_;  // of the blobs, by where their bytes are
};

}  // namespace

void write_plan(const std::filesystem::path& file, const compiler::PlanContents& contents) {
  Encoder encoder;
  const std::string_view buffer = encoder.encode(contents);
  const std::uint64_t checksum = checksum_of(buffer);
  write_file(file, {buffer, {reinterpret_cast<const char*>(&checksum), sizeof checksum}});
}

}  // namespace gltensor::saved
