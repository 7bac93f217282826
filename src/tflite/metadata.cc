#include "tflite/metadata.h"

#include <algorithm>

#include "core/format.h"
#include "core/lines.h"
#include "tflite/archive.h"
#include "tflite/fields.h"

namespace gltensor::tflite {
namespace {

constexpr int kNormalization = 1;
constexpr int kLabelsOfAxis = 2;
constexpr int kLabelsOfValues = 3;

void describe_port(const Table& about, const std::vector<Member>& files, Allowance& entries, TensorInfo& port) {
  for (const Table& process : about.tables(field::about_tensor::processes)) {
    if (process.scalar<std::uint8_t>(field::process::kind) != kNormalization) continue;
    port.mean = process.table(field::process::options).list<float, float>(field::normalization::mean);
    port.deviation = process.table(field::process::options).list<float, float>(field::normalization::deviation);
  }
  // Any after the first are translations.
  for (const Table& file : about.tables(field::about_tensor::files)) {
    const int kind = file.scalar<std::uint8_t>(field::file::kind);
    if (kind != kLabelsOfAxis && kind != kLabelsOfValues) continue;
    const std::string name = file.name(field::file::name);
    entries.spend(std::ssize(files));
    const auto found =
        std::find_if(files.begin(), files.end(), [&](const Member& member) { return member.name == name; });
    const std::string_view lines = found == files.end() ? "" : found->bytes.value_or("");
    entries.spend(std::ssize(lines) / 2);
    port.labels = blame(in_quotes(name), [&] { return lines_of(lines); });
    return;
  }
}

}  // namespace

void apply_metadata(std::string_view file, const Table& model, const WeightReader& buffers, Allowance& entries,
                    model::Network& network) {
  for (const Table& entry : model.tables(field::model::metadata)) {
    if (entry.bytes(field::entry::name) != "TFLITE_METADATA") continue;
    const flat::File metadata(buffers.buffer(entry.scalar<std::uint32_t>(field::entry::buffer)), entries);
    const std::vector<Table> subgraphs = metadata.root().tables(field::about::subgraphs);
    if (subgraphs.empty()) return;
    const std::vector<Member> files = members_of(file);
    const auto describe = [&](int list, std::vector<TensorInfo>& ports) {
      const std::vector<Table> about = subgraphs[0].tables(list);
      for (std::size_t i = 0; i < std::min(about.size(), ports.size()); ++i)
        describe_port(about[i], files, entries, ports[i]);
    };
    describe(field::about_subgraph::inputs, network.inputs);
    describe(field::about_subgraph::outputs, network.outputs);
    return;
  }
}

}  // namespace gltensor::tflite
