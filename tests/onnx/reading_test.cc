// The ways in which files hold their weights, and the files that must be refused.
#include "onnx/builder.h"
#include "onnx/loading.h"

namespace gltensor::test {
namespace {

using testing::ElementsAre;

ModelBuilder weight_model(const Message& tensor, DataType type = DataType::float32) {
  return ModelBuilder().weight(tensor).node("Identity", {"w"}, {"y"}).output("y", type);
}

std::vector<double> weight_in(const Model& model) { return Array::of(model({})[0]).values; }

std::string raw_floats(const std::vector<float>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)};
}

ModelBuilder external_model(const std::vector<std::pair<std::string, std::string>>& entries) {
  return weight_model(tensor_header("w", 1, {2}) + external_data(entries));
}

TEST(OnnxReading, TakesTypedFieldsPackedOrNot) {
  const auto typed = [](DataType type, const Message& data) {
    return weight_in(weight_model(tensor_header("w", onnx_type(type), {2}) + data, type).load());
  };
  EXPECT_THAT(typed(DataType::float32, float_field(4, 1.5F) + float_field(4, -2)), ElementsAre(1.5, -2));
  EXPECT_THAT(typed(DataType::float32, field(9, "") + field(4, raw_floats({3, 4}))), ElementsAre(3, 4));
  EXPECT_THAT(typed(DataType::float16, field(5, 0x3c00) + field(5, 0xc100)), ElementsAre(1, -2.5));
  EXPECT_THAT(typed(DataType::int8, field(5, -128) + field(5, 127)), ElementsAre(-128, 127));
  EXPECT_THAT(typed(DataType::uint8, field(5, "\xff\1\7")), ElementsAre(255, 7));
  EXPECT_THAT(typed(DataType::int64, field(7, -(1LL << 40)) + field(7, 1)), ElementsAre(-0x1p40, 1));
  EXPECT_THAT(typed(DataType::boolean, field(5, 256) + field(5, 0)), ElementsAre(1, 0));
}

TEST(OnnxReading, TakesSparseTensors) {
  const auto sparse = [](const Array& indices, const Index& sizes = {2, 2}) {
    const Message tensor = field(1, tensor_proto("w", floats({2}, {5, 7}))) + field(2, tensor_proto("", indices)) +
                           field(3, sizes[0]) + field(3, sizes[1]);
    return ModelBuilder().graph_field(field(15, tensor)).output("w").load();
  };
  EXPECT_THAT(weight_in(sparse(int64s({1, 2}))), ElementsAre(0, 5, 7, 0));
  EXPECT_THAT(weight_in(sparse({{2, 2}, DataType::int64, {0, 0, 1, 1}})), ElementsAre(5, 0, 0, 7));
  EXPECT_ERROR(sparse(int64s({1, 4})), bad_file, "\"w\"", "index 4");
  EXPECT_ERROR(sparse(int64s({1})), bad_file, "indices");
  EXPECT_ERROR(sparse(int64s({1, 2}), {1 << 15, 1 << 15}), limit_exceeded, "sparse");
}

TEST(OnnxReading, TakesExternalData) {
  const Folder folder;
  folder.write("model/data/w.bin", raw_floats({1, 2, 3}));
  const ModelBuilder builder = external_model({{"location", "./data/w.bin"}, {"offset", "4"}, {"length", "8"}});
  EXPECT_THAT(weight_in(Model::load(folder.write("model/m.onnx", builder.bytes()))), ElementsAre(2, 3));
  EXPECT_THAT(weight_in(builder.load({.data_folder = folder / "model"})), ElementsAre(2, 3));
  EXPECT_ERROR(builder.load(), bad_file, "data_folder");

  // As a download cache has them: both files are links into one other folder.
  std::filesystem::create_directory(folder / "links");
  std::filesystem::create_symlink(folder.write("blobs/1", external_model({{"location", "w"}}).bytes()),
                                  folder / "links/m");
  std::filesystem::create_symlink(folder.write("blobs/2", raw_floats({8, 9})), folder / "links/w");
  EXPECT_THAT(weight_in(Model::load(folder / "links/m")), ElementsAre(8, 9));
}

TEST(OnnxReading, KeepsExternalDataInsideTheFolder) {
  const Folder folder;
  const std::string outside = folder.write("model-other/w", raw_floats({1, 2}));
  folder.write("model/short", "1234");
  folder.write("model/pointer", "version https://git-lfs.example/spec/v1\noid sha256:0\nsize 8\n");
  std::filesystem::create_symlink(outside, folder / "model/link");
  const auto load = [&](const std::string& location, const std::string& key = "offset",
                        const std::string& value = "0") {
    return Model::load(folder.write("model/m.onnx", external_model({{"location", location}, {key, value}}).bytes()));
  };
  EXPECT_ERROR(load("../model-other/w"), bad_file, "outside the model's folder");
  EXPECT_ERROR(load("a/../../model-other/w"), bad_file, "outside the model's folder");
  EXPECT_ERROR(load(outside), bad_file, "outside the model's folder");
  EXPECT_ERROR(load("link"), bad_file, "link to somewhere outside");
  EXPECT_ERROR(load("absent"), bad_file, "m.onnx", "\"w\"", "\"absent\"", "cannot be opened");
  EXPECT_ERROR(load(""), bad_file, "no file name");
  EXPECT_ERROR(load("."), bad_file, "a folder");
  EXPECT_ERROR(load("short"), bad_file, "truncated", "4 bytes");
  EXPECT_ERROR(load("short", "offset", "18446744073709551612"), bad_file, "truncated");
  EXPECT_ERROR(load("short", "offset", "-1"), bad_file, "offset");
  EXPECT_ERROR(load("short", "length", "4"), bad_file, "length is 4", "8 bytes");
  EXPECT_ERROR(load("pointer"), bad_file, "Git LFS");
}

TEST(OnnxRefusal, NamesWhatAFileIs) {
  const Folder folder;
  EXPECT_ERROR(Model::load(folder / "absent.onnx"), bad_file, "absent.onnx", "No such file");
  EXPECT_ERROR(Model::load(folder / ""), bad_file, "a folder");
  EXPECT_ERROR(load_bytes(""), bad_file, "empty");
  EXPECT_ERROR(load_bytes("version https://git-lfs.example/spec/v1\n"), bad_file, "Git LFS pointer");
  EXPECT_ERROR(load_bytes("PK\3\4 archive/data.pkl"), bad_file, "zip archive");
  EXPECT_ERROR(load_bytes(std::string("\x1c\0\0\0ORTM", 8)), bad_file, "ONNX Runtime's own format");
  EXPECT_ERROR(load_bytes("<!DOCTYPE html>"), bad_file, "web page");
  EXPECT_ERROR(load_bytes("some words"), bad_file, "not ONNX");
  EXPECT_ERROR(load_bytes(field(7, 1)), bad_file, "corrupt", "field 7");
}

TEST(OnnxRefusal, EveryTruncationIsOne) {
  const std::string bytes = weight_model(tensor_proto("w", floats({2}, {1, 2}))).bytes();
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_ERROR(load_bytes(bytes.substr(0, size)), bad_file, "truncated") << size;
  }
}

TEST(OnnxRefusal, ListsAllThatIsUnsupported) {
  ModelBuilder builder;
  builder.input_of_type("text", {1}, 8)
      .input("x", {1, 1, 2, 2})
      .weight(tensor_header("wide", kOnnxDouble, {}) + field(9, "8 bytes."));
  builder.function("Block", {"x"}, {"y"}, {node_proto("Bernoulli", {"x"}, {"y"}, named("inner"))});
  builder.node("Multinomial", {"x"}, {"a"}, named("first")).node("Multinomial", {"a"}, {"b"}, named("second\n"));
  builder.node("org.example:Relu", {"x"}, {"c"}).node("Add", {"x", "wide"}, {"d"}, named("sum"));
  builder.node("Cast", {"x"}, {"e"}, named("narrow") + attribute("to", 16))
      .node("local:Block", {"x"}, {"f"}, named("outer"));
  builder.node("Pad", {"x"}, {"g"}, named("border") + attribute("mode", "mirror") + attribute("colour", 1));
  EXPECT_ERROR(builder.output("b").load(), unsupported,
               "operator \"Multinomial\": Multinomial \"first\", Multinomial \"second\\x0a\"",
               "operator \"Relu\" of domain \"org.example\": Relu to \"c\"", "type string: input \"text\"",
               "type float64 (double), in what is neither folded nor only moved and cast: Add \"sum\"",
               "type bfloat16: Cast \"narrow\"", "Bernoulli \"inner\" in Block \"outer\"",
               "mode \"mirror\" of Pad: Pad \"border\"", "attribute \"colour\" of Pad");
}

TEST(OnnxRefusal, KnowsItsOpsets) {
  const auto with = [](int opset, const char* type) {
    return ModelBuilder(opset).input("x", {1}).node(type, {"x"}, {"y"}).output("y").load();
  };
  EXPECT_ERROR(with(28, "Relu"), unsupported, "opset 28");
  EXPECT_ERROR(with(5, "Relu"), unsupported, "opset 5");
  EXPECT_THAT(with(1, "Softsign")({full({1}, 1)})[0].read<float>(), ElementsAre(0.5));
}

TEST(OnnxRefusal, NamesABrokenGraphsFault) {
  const auto start = [] { return ModelBuilder().input("x", {2}).output("y"); };
  EXPECT_ERROR(start().node("Add", {"x", "z"}, {"y"}, named("a")).node("Neg", {"y"}, {"z"}, named("b")).load(),
               bad_file, "cycle", "Add \"a\"", "Neg \"b\"");
  EXPECT_ERROR(start().node("Neg", {"y"}, {"y"}).load(), bad_file, "cycle");
  EXPECT_ERROR(start().node("Add", {"x", "w"}, {"y"}, named("a")).load(), bad_file, "Add \"a\"", "\"w\"", "missing");
  EXPECT_ERROR(start().load(), bad_file, "output", "\"y\"", "missing");
  EXPECT_ERROR(start().node("Neg", {"x"}, {"y"}).node("Abs", {"x"}, {"y"}).load(), bad_file, "\"y\"", "twice");
  EXPECT_ERROR(start().node("Add", {"x", ""}, {"y"}).load(), bad_file, "lacks its input b");
  EXPECT_ERROR(start().node("Neg", {"x", "x"}, {"y"}).load(), bad_file, "too many");
  EXPECT_ERROR(start().node("Neg", {"x"}, {"y", "z"}).load(), bad_file, "2 outputs");
  EXPECT_ERROR(start().node("Concat", {"x"}, {"y"}).load(), bad_file, "lacks its axis");
  EXPECT_ERROR(start().node("Concat", {"x"}, {"y"}, attribute("axis", 0.5F)).load(), bad_file, "axis must be integers");
  EXPECT_ERROR(start().node("IsNaN", {"x"}, {"y"}).load(), bad_file, "declared as float32", "bool");
  EXPECT_ERROR(start().weight("w", floats({3}, {1, 2, 3})).node("Add", {"x", "w"}, {"y"}, named("a")).load(),
               shape_mismatch, "Add \"a\"", "[2] and [3]");
  EXPECT_ERROR(weight_model(tensor_header("w", 1, {2})).load(), bad_file, "\"w\"", "missing");
  EXPECT_ERROR(weight_model(tensor_header("w", 1, {1 << 29}) + field(9, "1234")).load(), bad_file, "\"w\"",
               "there are 4");
}

TEST(OnnxRefusal, HoldsToItsLimits) {
  EXPECT_ERROR(weight_model(tensor_header("w", 1, {1 << 20, 1 << 20})).load(), limit_exceeded, "\"w\"", "elements");
  EXPECT_ERROR(weight_model(tensor_header("w", 1, Index(9, 1))).load(), limit_exceeded, "9 axes");
  const auto filled = [](const Index& sizes) {
    return ModelBuilder().weight("s", int64s(sizes)).node("ConstantOfShape", {"s"}, {"c"}, named("fill"));
  };
  EXPECT_ERROR(filled({1 << 29}).output("c").load(), limit_exceeded, "\"fill\"", "constant folding");
  EXPECT_ERROR(filled({2048, 2048}).node("MatMul", {"c", "c"}, {"y"}).output("y").load(), limit_exceeded,
               "constant folding");

  const auto call = [](const std::string& name, const char* from, const char* to) {
    return node_proto("local:" + name, {from}, {to});
  };
  EXPECT_ERROR(ModelBuilder().function("F", {"x"}, {"y"}, {call("F", "x", "y")}).node("local:F", {}, {"y"}).load(),
               limit_exceeded, "calls itself");
  // Each level doubles the nodes.
  ModelBuilder doubling;
  doubling.function("f", {"x"}, {"y"}, {node_proto("Neg", {"x"}, {"y"})});
  std::string name = "f";
  for (; name.size() < 40; name += 'f')
    doubling.function(name + 'f', {"x"}, {"y"}, {call(name, "x", "t"), call(name, "t", "y")});
  EXPECT_ERROR(doubling.input("x", {1}).node("local:" + name, {"x"}, {"y"}).load(), limit_exceeded, "100000 nodes");

  const std::string two_nodes = filled({1}).node("Neg", {"c"}, {"y"}).output("y").bytes();
  EXPECT_ERROR(onnx::load_network(two_nodes, {}, {.nodes = 1}), limit_exceeded, "1 nodes");
  EXPECT_ERROR(onnx::load_network(two_nodes, {}, {.entries = 4}), limit_exceeded, "4 names");
  EXPECT_ERROR(onnx::load_network(two_nodes, {}, {.weight_bytes = 7}), limit_exceeded, "7 bytes of weights");
  EXPECT_ERROR(onnx::load_network(two_nodes, {}, {.file_bytes = 9}), limit_exceeded, "9 bytes");
}

}  // namespace
}  // namespace gltensor::test
