#include "gl/glsl/specialize.h"

#include <utility>

#include "core/integers.h"
#include "gl/glsl/library.h"
#include "shaders.h"

namespace gltensor::gl::glsl {
namespace {

std::string_view function_suffix(const Storage& storage) {
  return storage.components == Components::floating ? "floats" : storage.name;
}

class Specializer {
 public:
  Specializer(const Interface& interface, const Specialization& specialization, Adaptations adaptations)
      : interface_(interface), specialization_(specialization), adaptations_(adaptations) {}

  Tokens run(TokenSpan code, ShaderType shader_type) {
    const auto adapts = [](const Variable& output) { return output.adapts(); };
    wraps_main_ = shader_type == ShaderType::fragment &&
                  std::any_of(interface_.outputs.begin(), interface_.outputs.end(), adapts);
    rewrite(code, 0);
    if (wraps_main_) add_main();
    return std::move(result_);
  }

 private:
  static constexpr int kDeepestNesting = 100;

  void add(std::string_view code, const Token& at) { append(result_, generated(code, at.line)); }

  void rewrite(TokenSpan code, int depth) {
    if (depth > kDeepestNesting) fail_at(code[0].line, "texture macros nest more than {} deep", kDeepestNesting);
    for (std::size_t i = 0; i < code.size(); ++i) {
      const Token& token = code[i];
      if (token == "TEXTURE_INPUT" || token == "LUT_INPUT") {
        const bool is_half = token == "TEXTURE_INPUT" && i > 0 && code[i - 1] == "mediump";
        if (is_half) result_.pop_back();
        declare_input(macro_arguments(code, i, 1)[0], is_half);
      } else if (token == "TEXTURE_OUTPUT") {
        declare_output(macro_arguments(code, i, 2)[1][0]);
      } else if (token == "TEXTURE_LOAD" || token == "TEXTURE_SAMPLE") {
        read(token, macro_arguments(code, i, 2), depth);
      } else if (token == "LUT_LOOKUP" || token == "LUT_CONTAINS") {
        look_up(token, macro_arguments(code, i, 2), depth);
      } else {
        // TEXTURE_STORE leaves only its brackets: the generated main does the packing.
        if (token != "TEXTURE_STORE") result_.push_back(token);
        if (token == "main" && wraps_main_) result_.back().text = "gt_main";
        continue;
      }
      i = closing_bracket(code, i + 1);
    }
  }

  [[nodiscard]] std::size_t index_of(const Variable& input) const { return &input - interface_.inputs.data(); }

  void declare_input(TokenSpan declarator, bool is_half) {
    const Token& name = declarator[0];
    const Variable* input = find(interface_.inputs, name.text);
    if (!input) fail_at(name.line, "an input must be declared in a statement of its own, outside any function");
    const InputForm& form = specialization_.inputs[index_of(*input)];
    if (form.emulates_sampling || form.is_transformed || input->is_table) {
      add(text("uniform highp {} {}", form.is_transformed ? "mat2x4" : "ivec3", parameters_uniform(index_of(*input))),
          name);
      append(result_, declarator.subspan(1));
      add(";", name);
    }
    for (int i = 0; adaptations_.keeps_samplers && i < input->count; ++i) {
      if (input->used[i]) sizes_ += text(" + textureSize({}, 0).x", input->element_name(i));
    }
    add(sampler_declaration(form, is_half), name);
    append(result_, declarator);
  }

  void declare_output(const Token& name) {
    const Variable* output = find(interface_.outputs, name.text);
    if (!output) fail_at(name.line, "TEXTURE_OUTPUT must be a statement of its own, outside any function");
    const bool drawn = output->location < count_of(specialization_.outputs);
    add(text("highp {0} {1} = {0}(0)",
             value_type(drawn ? specialization_.outputs[output->location] : StorageType::FP32), name.text),
        name);
  }

  void read(const Token& macro, const std::vector<TokenSpan>& arguments, int depth) {
    const TokenSpan texture = arguments[0];
    const Variable* input = find(interface_.inputs, texture[0].text);
    // A sampler that the user declared, or a function's parameter, is read as it is.
    const InputForm form =
        input && input->adapts() ? specialization_.inputs[index_of(*input)] : InputForm{StorageType::FP32};
    const Storage& storage = storage_of(form.type);
    const bool loads = macro == "TEXTURE_LOAD";
    if (form.is_transformed) {
      add("(texture(", macro);
      append(result_, texture);
      add(loads ? ", gt_transform_texel(" : ", gt_transform(", macro);
      rewrite(arguments[1], depth + 1);
      add_parameters(*input, texture);
      return add(")))", macro);
    }
    const bool emulated = !loads && form.emulates_sampling;
    if (emulated) {
      add(text("(gt_sample_{}(", function_suffix(storage)), macro);
    } else {
      add(text("{}({}(", storage.decode, loads ? fetch_function(form, adaptations_) : "texture"), macro);
    }
    append(result_, texture);
    add(",", macro);
    rewrite(arguments[1], depth + 1);
    if (emulated) add_parameters(*input, texture);
    add(loads ? ", 0))" : "))", macro);
  }

  /// As a call's last argument. `texture` names the input, or one element of it.
  void add_parameters(const Variable& input, TokenSpan texture) {
    add(", " + parameters_uniform(index_of(input)), texture[0]);
    append(result_, texture.subspan(1));
  }

  void look_up(const Token& macro, const std::vector<TokenSpan>& arguments, int depth) {
    const TokenSpan table = arguments[0];
    const Variable* input = find(interface_.inputs, table[0].text);
    if (!input || !input->is_table) fail_at(macro.line, "{} takes a table that LUT_INPUT declares", macro.text);
    if (macro == "LUT_LOOKUP") {
      add(text("gt_lookup_{}(", function_suffix(storage_of(specialization_.inputs[index_of(*input)].type))), macro);
      append(result_, table);
      add(",", macro);
    } else {
      add("gt_table_contains(", macro);
    }
    rewrite(arguments[1], depth + 1);
    add_parameters(*input, table);
    add(")", macro);
  }

  void add_main() {
    std::string declarations;
    std::string stores;
    for (const Variable& output : interface_.outputs) {
      if (!output.adapts() || output.location >= count_of(specialization_.outputs)) continue;
      const Storage& storage = storage_of(specialization_.outputs[output.location]);
      declarations += text("layout(location = {0}) out highp {1} gt_out{0};", output.location, storage.output_type);
      stores += text("gt_out{} = {};", output.location, encoded(storage, output.name, adaptations_));
      if (sizes_.empty()) continue;
      // The compiler cannot know that this uniform stays false.
      declarations += "uniform bool gt_never;";
      stores +=
          text("if (gt_never) gt_out{} = {}(0{});", output.location, storage.output_type, std::exchange(sizes_, {}));
    }
    append(result_, generated(text("{} void main() {{ gt_main(); {} }}", declarations, stores)));
  }

  const Interface& interface_;
  const Specialization& specialization_;
  Adaptations adaptations_;
  bool wraps_main_ = false;
  std::string sizes_;  // a sum that names each sampler to keep
  Tokens result_;
};

}  // namespace

std::string specialize(const Unit& unit, ShaderType shader_type, const Interface& interface,
                       const Specialization& specialization, Adaptations adaptations) {
  const Tokens code = Specializer(interface, specialization, adaptations).run(unit.code, shader_type);
  Tokens whole = generated(shaders::kPrecision);
  // The default layout is the driver's own, and the host could not know where a member is.
  if (!interface.blocks.empty()) append(whole, generated("layout(std140) uniform;"));
  if (!interface.storage_blocks.empty()) append(whole, generated("layout(std430) buffer;"));
  append(whole, texture_library().needed_by(code));
  append(whole, code);
  return first_lines(unit.version, specialization) + unit.directives + print(whole);
}

}  // namespace gltensor::gl::glsl
