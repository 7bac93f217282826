#include "gl/glsl/preprocessor.h"

#include "gl/glsl/interface.h"
#include "support/check.h"

namespace gltensor::test {
namespace {

gl::glsl::Unit unit_of(std::string_view source, const Tags& tags = {}, const Capabilities& capabilities = {}) {
  std::set<std::string> used;
  return gl::glsl::preprocess(gl::glsl::tokenize(source, tags, used), capabilities);
}

std::string expanded(std::string_view source, const Tags& tags = {}) {
  std::vector<std::string> words;
  for (const gl::glsl::Token& token : unit_of(source, tags).code) words.push_back(token.text);
  return join(words, " ");
}

TEST(Preprocessor, ReplacesTagsInOnePass) {
  EXPECT_EQ(expanded("a$(N) $(N)", {{"N", "1"}}), "a1 1");
  EXPECT_EQ(expanded("$(A)", {{"A", "$(B)"}, {"B", "2"}}), "$ ( B )");
  EXPECT_ERROR(expanded("\n$(MISSING)"), unknown_name, "line 2", "$(MISSING)");
  EXPECT_ERROR(expanded("$(OPEN\n)"), bad_shader, "closing");
}

TEST(Preprocessor, ExpandsMacros) {
  EXPECT_EQ(expanded("#define F(a, b) a * b\n#define G F\nG((1, 2), F(3, 4))"), "( 1 , 2 ) * 3 * 4");
  EXPECT_EQ(expanded("#define F(a) [a]\nF + F(\n1\n)"), "F + [ 1 ]");
  EXPECT_EQ(expanded("#define A A B\n#define B A\nA"), "A A");
  EXPECT_EQ(expanded("#define P (x)\n#define E()\nP E() 1e-3-0xE-1"), "( x ) 1e-3 - 0xE - 1");
  EXPECT_EQ(expanded("#define N 1\nN\n#undef N\nN __LINE__ __VERSION__"), "1 N 4 300");
}

TEST(Preprocessor, FollowsConditions) {
  EXPECT_EQ(expanded("#define N 3\n#if N * 2 > 7\na\n#elif (N << 1) == 6 && !defined(X)\nb\n#else\nc\n#endif"), "b");
  EXPECT_EQ(expanded("#if 0\n#if whatever\n#error no\n#else\na\n#endif\n#endif\nb"), "b");
  EXPECT_EQ(expanded("#if defined X && X > 1\na\n#endif\n#ifdef GL_ES\nb\n#endif"), "b");
  EXPECT_EQ(expanded("#if -7 / 2 == -3 && 010 == 8 && (~0 & 0xFu) == 15 && 1 + 2 * 3 == 7\na\n#endif"), "a");
}

TEST(Preprocessor, TakesTextAsEditorsSaveIt) {
  for (const char* source : {"\xEF\xBB\xBF#version 300 es\r\n#define A 1 \\\r\n 2\r\nA // \xC3\xA9\r\n",
                             "\n\t#version 300 es\r#define A 1 /* \n */ 2\rA", "# define A 1\\\n 2\nA"}) {
    EXPECT_EQ(expanded(source), "1 2");
  }
  EXPECT_ERROR(expanded(std::string_view("\xFF\xFE#\0v\0", 6)), bad_shader, "UTF-8");
  EXPECT_ERROR(expanded("float\xC2\xA0x;"), bad_shader, "line 1", "0xc2");
}

TEST(Preprocessor, NamesTheLineOfEachMistake) {
  EXPECT_ERROR(expanded("\n#if TYPO\n#endif"), bad_shader, "line 2", "TYPO");
  EXPECT_ERROR(expanded("#if 1 / 0\n#endif"), bad_shader, "1 / 0");
  EXPECT_ERROR(expanded("\n\n#if 1"), bad_shader, "line 3", "#endif");
  EXPECT_ERROR(expanded("#else"), bad_shader, "no #if");
  EXPECT_ERROR(expanded("$(T)\n#error too wide", {{"T", "a\nb\nc"}}), bad_shader, "line 2", "too wide");
  EXPECT_ERROR(expanded("#line 100\n#oops"), bad_shader, "line 100", "#oops");
  EXPECT_ERROR(expanded("#define F(a) a\nF(1, 2)"), bad_shader, "line 2", "takes 1");
  EXPECT_ERROR(expanded("#define A 1\n#define A 2"), bad_shader, "again");
  EXPECT_ERROR(expanded("#define J(a, b) a ## b\nJ(x, y)"), bad_shader, "pasting");
  EXPECT_ERROR(expanded("/* open"), bad_shader, "comment");
  EXPECT_ERROR(expanded("#version 100"), bad_shader, "300 es");
}

TEST(Preprocessor, OffersOnlyWhatTheContextHas) {
  EXPECT_ERROR(expanded("#version 310 es"), unsupported, "ES 3.0");
  EXPECT_ERROR(expanded("#extension GL_X : require"), unsupported, "GL_X");
  const char* source = "#extension GL_X : enable\n#ifdef GL_X\na\n#endif";
  EXPECT_EQ(unit_of(source).directives, "");
  EXPECT_TRUE(unit_of(source).code.empty());
  Capabilities richer;
  richer.extensions = {"GL_X"};
  EXPECT_EQ(unit_of(source, {}, richer).directives, "#extension GL_X : enable\n");
  EXPECT_EQ(unit_of(source, {}, richer).code.size(), 1);
}

TEST(Preprocessor, RefusesRunawayInput) {
  std::string doubling = "#define M0 x x\n";
  for (int i = 1; i < 60; ++i) doubling += text("#define M{0} M{1} M{1}\n", i, i - 1);
  EXPECT_ERROR(expanded(doubling + "M59"), limit_exceeded, "tokens");
  std::string nested = "#define F(a) a\n";
  for (int i = 0; i < 500; ++i) nested += "F(";
  EXPECT_ERROR(expanded(nested + std::string(500, ')')), limit_exceeded, "nest");
  EXPECT_ERROR(expanded("#if " + std::string(100000, '(') + "\n#endif"), bad_shader, "integer expression");
}

TEST(Interface, ReadsDeclarationsAndUses) {
  const gl::glsl::Interface found = gl::glsl::read_interface(unit_of(R"(
    const int kCount = 1 + 2;
    TEXTURE_INPUT(frames[kCount]);
    uniform highp usampler2D raw;
    uniform mediump vec2 a, b[2];
    uniform struct Light { vec3 colour; } light;
    layout(std140) uniform Block { vec4 member[2]; };
    layout(std140) uniform Many { vec4 member; } many[2];
    layout(location = 1) out vec4 plain;
    void main() { plain = TEXTURE_SAMPLE(frames[1], a) + many[0].member; })")
                                                                 .code);
  ASSERT_EQ(found.inputs.size(), 2);
  EXPECT_THAT(found.inputs[0].used, testing::ElementsAre(false, true, false));
  EXPECT_TRUE(found.inputs[0].sampled);
  EXPECT_EQ(found.inputs[1].type, "usampler2D");
  ASSERT_EQ(found.uniforms.size(), 3);
  EXPECT_EQ(found.uniforms[1].count, 2);
  EXPECT_EQ(found.uniforms[2].name, "light");
  ASSERT_EQ(found.blocks.size(), 2);
  EXPECT_THAT(found.blocks[0].used, testing::ElementsAre(false));
  EXPECT_THAT(found.blocks[1].used, testing::ElementsAre(true, false));
  EXPECT_EQ(found.outputs.at(0).location, 1);
}

}  // namespace
}  // namespace gltensor::test
