#include "gl/device/disk_cache.h"

#include <thread>

#include "core/files.h"
#include "support/folder.h"
#include "support/host.h"

namespace gltensor::test {
namespace {

using testing::HasSubstr;

constexpr auto kProgram = gl::DiskCache::Kind::program;
constexpr auto kTuning = gl::DiskCache::Kind::tuning;

class Cache : public testing::Test {
 protected:
  [[nodiscard]] gl::DiskCache open(const std::string& name = "c") const { return {folder / name, limit, driver, log}; }
  [[nodiscard]] std::vector<std::filesystem::path> files() const {
    return {std::filesystem::directory_iterator(folder / "c"), {}};
  }

  /// Runs a filter in a context of its own, and returns that context's counts.
  static ContextStats copy_in(GLContext owner) {
    GLPlainTexture from(owner, GLTexture::FP32, 1, 1);
    GLPlainTexture to(owner, GLTexture::FP32, 1, 1);
    from.clear({1, 2, 3, 4});
    copy_filter(owner).run({{"image", from}}, {to});
    EXPECT_EQ(texels(to), ramp(4, 1));
    return owner.stats();
  }

  Folder folder;
  std::uint64_t limit = ContextOptions().cache_limit;
  Capabilities driver{.vendor = "V", .renderer = "R", .version = "OpenGL ES 3.0", .extensions = {}};
  std::vector<std::string> warnings;
  Logger log{[this](LogLevel /*level*/, std::string_view message) { warnings.emplace_back(message); },
             LogLevel::warning};
};

// Users have such files, so this one is never changed.
TEST_F(Cache, OpensAnEntryOfFormatOne) {
  folder.write("c/tuning-d8ce351feb3206dc",
               "gltensor tuning 1\nV\nR\nOpenGL ES 3.0\nnative\n5\nlayer\n3c32f9ea43cda186winner");
  EXPECT_EQ(open().load(kTuning, "layer"), "winner");
}

TEST_F(Cache, KeepsKindsKeysDriversAndProfilesApart) {
  const std::string value("a\0\n\xff", 4);
  open().store(kTuning, "../key", value);
  EXPECT_EQ(open().load(kTuning, "../key"), value);
  EXPECT_EQ(files().size(), 1U);
  EXPECT_FALSE(open().load(kProgram, "../key"));
  EXPECT_FALSE(open().load(kTuning, "key"));
  driver.profile = Profile::minimal;
  EXPECT_FALSE(open().load(kTuning, "../key"));
  driver.profile = Profile::native;
  driver.version += ".1";
  EXPECT_FALSE(open().load(kTuning, "../key"));
}

TEST_F(Cache, ADamagedOrForeignEntryIsMadeAgain) {
  open().store(kTuning, "key", "value");
  const std::filesystem::path file = files()[0];
  const std::string whole = read_file(file, 1000);
  for (std::size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] ^= 1;
    for (const std::string& bytes : {changed, whole.substr(0, i), whole + "x"}) {
      write_file(file, {bytes});
      EXPECT_FALSE(open().load(kTuning, "key")) << bytes;
    }
  }
  open().store(kTuning, "key", "value");
  EXPECT_EQ(open().load(kTuning, "key"), "value");
  EXPECT_THAT(warnings, testing::IsEmpty());
}

TEST_F(Cache, AFolderThatCannotBeWrittenIsOneWarning) {
  folder.write("file", "");
  gl::DiskCache cache = open("file/c");
  cache.store(kTuning, "a", "1");
  cache.store(kTuning, "b", "2");
  EXPECT_FALSE(cache.load(kTuning, "a"));
  EXPECT_THAT(warnings, testing::ElementsAre(HasSubstr("file/c cannot be written")));
}

TEST_F(Cache, AReaderNeverSeesHalfOfAWrite) {
  const std::string first(100000, 'a');
  const std::string second(50000, 'b');
  open().store(kProgram, "key", first);
  const auto write = [&](const std::string& value) {
    for (int i = 0; i < 100; ++i) open().store(kProgram, "key", value);
  };
  std::thread one(write, first);
  std::thread other(write, second);
  for (int i = 0; i < 200; ++i) {
    const std::optional<std::string> found = open().load(kProgram, "key");
    EXPECT_TRUE(found == first || found == second);
  }
  one.join();
  other.join();
  EXPECT_EQ(files().size(), 1U);
}

TEST_F(Cache, TheProgramsUsedLongestAgoMakeWayAndNothingElseDoes) {
  const std::string binary(1000, 'b');
  limit = 4500;
  folder.write("c/program-notes.txt", binary);
  open().store(kTuning, "layer", binary);
  for (const char* key : {"0", "1", "2", "3"}) {
    open().store(kProgram, key, binary);
    for (const std::filesystem::path& file : files())
      last_write_time(file, last_write_time(file) - std::chrono::hours(1));
  }
  const auto kept = [&] {
    std::string keys;
    for (const char* key : {"0", "1", "2", "3", "4"}) keys += open().load(kProgram, key) ? key : "";
    return keys;
  };
  EXPECT_TRUE(open().load(kProgram, "0"));
  open().store(kProgram, "4", binary);
  EXPECT_EQ(kept(), "0234");
  open().store(kProgram, "1", std::string(limit, 'b'));
  EXPECT_EQ(kept(), "0234");

  gl::DiskCache cache = open();
  for (int i = 0; i < 50; ++i) {
    cache.store(kProgram, std::to_string(100 + i), binary);
    EXPECT_LE(files().size(), 6U);
  }
  EXPECT_TRUE(cache.load(kProgram, "149"));
  EXPECT_EQ(cache.load(kTuning, "layer"), binary);
  EXPECT_TRUE(std::filesystem::exists(folder / "c/program-notes.txt"));
}

TEST_F(Cache, APlansShadersAreWrittenOnceAndNeverTakenForAnothers) {
  using Network = std::function<Tensor(const Tensor&)>;
  const auto result_of = [&](const Network& network, const Shape& shape, bool with_cache) {
    GLContext owner({.cache_folder = with_cache ? folder / "c" : ""});
    const Tensor x = Tensor::input(owner, shape);
    return compile({x}, {network(x)}).run({Tensor::constant(shape, ramp(12, -4))})[0].read<float>();
  };
  const auto entries = [&] {
    const std::vector<std::filesystem::path> all = files();
    return std::count_if(all.begin(), all.end(),
                         [](const auto& file) { return file.filename().string().starts_with("shaders-"); });
  };
  const std::vector<Network> networks{
      [](const Tensor& x) { return sum(x * 2, {1}); }, [](const Tensor& x) { return sum(x * 3, {1}); },
      [](const Tensor& x) { return max(x * 3, {1}); }, [](const Tensor& x) { return softmax(x, 1); }};
  for (int round = 0; round < 2; ++round) {
    for (const Network& network : networks) {
      for (const Shape& shape : {Shape{2, 6}, Shape{3, 4}})
        EXPECT_EQ(result_of(network, shape, true), result_of(network, shape, false));
    }
    EXPECT_EQ(entries(), 8);
  }
}

TEST_F(Cache, AContextKeepsToItsLimit) {
  EXPECT_GT(copy_in(GLContext({.cache_folder = folder / "c", .cache_limit = 100})).programs_compiled, 0U);
  EXPECT_TRUE(!std::filesystem::exists(folder / "c") || files().empty());
}

TEST_F(Cache, ProgramsAreLoadedUnlessTheDriverRefusesThem) {
  const Host host;
  const ContextOptions options{.profile = Profile::native, .cache_folder = folder / "c"};
  GLContext first = GLContext::adopt_current(host.egl->loader(), options);
  if (!first.capabilities().program_binaries) GTEST_SKIP() << "this driver has no program binaries";
  const std::uint64_t programs = copy_in(std::move(first)).programs_compiled;
  const ContextStats second = copy_in(GLContext::adopt_current(host.egl->loader(), options));
  EXPECT_EQ(second.programs_compiled, 0U);
  EXPECT_EQ(second.programs_loaded, programs);

  static auto* const load = host.gl.ProgramBinary;
  const auto other_format = +[](GLuint program, GLenum format, const void* binary, GLsizei length) {
    load(program, format + 1, binary, length);
  };
  const ContextStats stale =
      copy_in(GLContext::adopt_current(host.loader_with("glProgramBinary", other_format), options));
  EXPECT_EQ(stale.programs_compiled, programs);
  EXPECT_EQ(stale.programs_loaded, 0U);
}

}  // namespace
}  // namespace gltensor::test
