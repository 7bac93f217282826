#include <cstring>
#include <map>
#include <utility>

#include "core/files.h"
#include "core/format.h"
#include "flat/table.h"
#include "saved/fields.h"
#include "saved/format.h"
#include "saved/verify.h"

namespace gltensor::saved {
namespace {

constexpr std::int64_t last_of(DataType /*any*/) { return static_cast<std::int64_t>(DataType::int16); }
constexpr std::int64_t last_of(StorageType /*any*/) { return StorageType::I32; }
constexpr std::int64_t last_of(Precision /*any*/) { return static_cast<std::int64_t>(Precision::fp16); }
constexpr std::int64_t last_of(Script::Action /*any*/) { return static_cast<std::int64_t>(Script::Action::count); }
constexpr std::int64_t last_of(StoredContents::Holds /*any*/) {
  return static_cast<std::int64_t>(StoredContents::Holds::packed);
}

template <Integer T>
T narrowed(std::int64_t value) {
  if constexpr (std::is_enum_v<T>) {
    require(value >= 0 && value <= last_of(T{}), "a kind of something is unknown");
  } else if constexpr (!std::is_same_v<T, bool>) {
    require(std::in_range<T>(value), "a number is out of range");
  }
  return static_cast<T>(value);
}

class Decoder {
 public:
  explicit Decoder(const flat::Table& root) {
    for (const flat::Table& blob : root.tables(kBlobsField))
      blobs_.push_back(std::make_shared<compiler::Packed>(blob.bytes(0)));
  }

  void fill(const flat::Table& table, Table auto& x) {
    for_each_field(x, [&](int field, auto& member) { this->read({table, field}, member); });
  }

  /// Tiles upload their weights in each run, and so outlive the file.
  void copy_blobs() {
    for (const std::shared_ptr<compiler::Packed>& blob : blobs_) {
      if (blob.use_count() == 1) continue;
      spend(blob->bytes);
      const auto copy = std::make_shared<const std::string>(blob->bytes);
      blob->bytes = *copy;
      blob->owner = copy;
    }
  }

  /// Blobs may overlap, so what is copied of them is bounded.
  void allow_copies_of(std::size_t bytes) { copies_left_ = bytes; }

 private:
  struct Field {
    const flat::Table& table;
    int number;
  };

  void spend(std::string_view copied) {
    require(copied.size() <= copies_left_, "its weights overlap");
    copies_left_ -= copied.size();
  }

  template <Table T>
  std::optional<T> table_at(Field at) {
    std::optional<T> x;
    if (const flat::Table table = at.table.table(at.number)) fill(table, x.emplace());
    return x;
  }

  [[nodiscard]] compiler::PackedPtr blob(std::size_t index) const {
    require(index < blobs_.size(), "some of its weights are missing");
    return blobs_[index];
  }

  template <Integer T>
  static void read(Field at, T& x) {
    x = narrowed<T>(at.table.scalar<std::int64_t>(at.number));
  }
  template <std::floating_point T>
  static void read(Field at, T& x) {
    x = static_cast<T>(at.table.scalar<double>(at.number));
  }
  template <Integer T>
  static void read(Field at, std::optional<T>& x) {
    if (const auto value = at.table.scalar<std::int64_t>(at.number, kNone); value != kNone) x = narrowed<T>(value);
  }
  static void read(Field at, std::string& x) { x = at.table.name(at.number); }
  static void read(Field at, std::vector<std::string>& x) { x = at.table.names(at.number); }
  static void read(Field at, Shape& x) { x = Shape(at.table.list<std::int64_t>(at.number)); }
  static void read(Field at, std::vector<float>& x) { x = at.table.list<double, float>(at.number); }
  template <Integer T>
  static void read(Field at, std::vector<T>& x) {
    for (const std::int64_t value : at.table.list<std::int64_t>(at.number)) x.push_back(narrowed<T>(value));
  }
  static void read(Field at, std::vector<std::optional<std::size_t>>& x) {
    for (const std::int64_t value : at.table.list<std::int64_t>(at.number))
      x.push_back(value == kNone ? std::nullopt : std::optional(narrowed<std::size_t>(value)));
  }
  template <Table T>
  void read(Field at, std::vector<T>& x) {
    const std::vector<flat::Table> tables = at.table.tables(at.number);
    x = std::vector<T>(tables.size());
    for (std::size_t i = 0; i < x.size(); ++i) fill(tables[i], x[i]);
  }
  void read(Field at, Table auto& x) { fill(at.table.table(at.number), x); }
  template <Table T>
  void read(Field at, std::optional<T>& x) {
    if (const flat::Table table = at.table.table(at.number)) fill(table, x.emplace());
  }
  void read(Field at, std::shared_ptr<const Blueprint>& x) {
    const flat::Table table = at.table.table(at.number);
    if (!table) return;
    require(!std::exchange(is_in_prelude_, true), "a prelude has a prelude");
    const auto prelude = std::make_shared<Blueprint>();
    fill(table, *prelude);
    is_in_prelude_ = false;
    x = prelude;
  }
  void read(Field at, compiler::PackedPtr& x) const {
    x = blob(narrowed<std::size_t>(at.table.scalar<std::int64_t>(at.number, kNone)));
  }
  void read(Field at, graph::ValuesPtr& x) {
    const std::optional<StoredValues> stored = table_at<StoredValues>(at);
    if (!stored) return;
    graph::ValuesPtr& known = values_[{stored->blob.get(), stored->type}];
    const std::string_view bytes = stored->blob->bytes;
    if (!known) spend(bytes);
    if (!known)
      known =
          std::make_shared<graph::Values>(HostSpan(bytes.data(), bytes.size() / size_of(stored->type), stored->type));
    x = known;
  }
  void read(Field at, graph::NodePtr& x) {
    const std::optional<StoredLeaf> leaf = table_at<StoredLeaf>(at);
    if (!leaf) return;
    require(leaf->values && std::cmp_equal(leaf->values->size(), leaf->shape.elements()),
            "a constant has the wrong size");
    x = graph::constant(leaf->shape, leaf->values);
  }
  void read(Field at, Contents& x) {
    const auto [holds, index] = table_at<StoredContents>(at).value_or(StoredContents{});
    switch (holds) {
      case StoredContents::Holds::scratch: break;
      case StoredContents::Holds::input: x.emplace<Blueprint::Input>(); break;
      case StoredContents::Holds::output: x.emplace<Blueprint::Output>(); break;
      case StoredContents::Holds::precomputed: x.emplace<Blueprint::Precomputed>().output = index; break;
      case StoredContents::Holds::packed: x.emplace<compiler::PackedPtr>(blob(index)); break;
    }
  }

  std::vector<std::shared_ptr<compiler::Packed>> blobs_;
  std::map<std::pair<const compiler::Packed*, DataType>, graph::ValuesPtr> values_;
  std::size_t copies_left_ = 0;
  bool is_in_prelude_ = false;
};

/// The FlatBuffer, if the file is a whole saved plan.
std::string_view buffer_in(std::string_view bytes) {
  std::uint64_t checksum = 0;
  if (bytes.size() < kIdentifierAt || !bytes.substr(kIdentifierAt).starts_with(kIdentifier)) {
    refuse_known_formats(bytes, "a saved plan");
    fail(ErrorCode::bad_file, "it is not a saved plan; \"gltensor compile\" makes one from a model");
  }
  if (std::ssize(bytes) >= kLargestFile)
    fail(ErrorCode::limit_exceeded, "it has {} bytes; the limit is {}", bytes.size(), kLargestFile - 1);
  const std::string_view buffer = bytes.substr(0, bytes.size() - sizeof checksum);
  std::memcpy(&checksum, bytes.data() + buffer.size(), sizeof checksum);
  if (checksum != checksum_of(buffer)) fail(ErrorCode::bad_file, "it is truncated or damaged: its checksum is wrong");
  return buffer;
}

}  // namespace

compiler::PlanContents read_plan(std::string_view bytes) {
  const std::string_view buffer = buffer_in(bytes);
  // A table takes at least an offset, unless others share it.
  Allowance entries(std::ssize(buffer) / 4, "entries", "the plan");
  const flat::File file(buffer, entries);
  const flat::Table root = file.root();
  if (const auto version = root.scalar<std::int64_t>(kVersionField); version != kVersion) {
    fail(ErrorCode::unsupported,
         "it is a saved plan of format {}, and this gltensor reads format {}; update it, or compile the plan again",
         version, kVersion);
  }
  compiler::PlanContents contents;
  try {
    Decoder decoder(root);
    decoder.allow_copies_of(buffer.size());
    decoder.fill(root.table(kContentsField), contents);
    verify(contents);
    const auto has_tiles = [](const Segment& segment) { return segment.tiling.has_value(); };
    // The file has a copy of its own if the bytes are not aligned.
    if (file.has_copy() || std::any_of(contents.segments.begin(), contents.segments.end(), has_tiles))
      decoder.copy_blobs();
  } catch (const Error& error) {
    fail(ErrorCode::bad_file, "it is damaged: {}", error.what());
  }
  return contents;
}

}  // namespace gltensor::saved
