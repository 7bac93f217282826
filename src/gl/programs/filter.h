#pragma once

#include <exception>
#include <list>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "gl/programs/draw.h"
#include "gl/programs/storage_blocks.h"
#include "gl/programs/uniform_blocks.h"
#include "gl/programs/uniforms.h"

namespace gltensor::gl {

/// What stands behind a `GLShader` and behind every kernel. It needs the context current, apart from destruction.
/// Its errors do not carry its name; callers add what suits them.
class Filter {
  struct Compiled;

 public:
  /// The program and the framebuffer of a draw that has been checked. It serves again for the same textures.
  struct Command {
    std::shared_ptr<Compiled> compiled{};
    std::shared_ptr<const Handle> framebuffer{};
  };

  /// Compiles nothing yet.
  Filter(Device& device, std::string_view name, FilterSource source);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const FilterSource& source() const { return source_; }
  [[nodiscard]] Uniforms& uniforms() { return uniforms_; }
  [[nodiscard]] UniformBlocks& blocks() { return blocks_; }
  /// Throws `unknown_name`.
  [[nodiscard]] std::size_t slot(std::string_view input) const;

  /// After `not_ready`, the next call goes on where this one stopped.
  void compile_default();
  /// Starts compiling what `draw` needs, and does not wait.
  void submit(const Draw& draw);
  /// Makes every GL object that `draw` needs.
  Command prepare(const Draw& draw);
  void run(const Draw& draw) { run(prepare(draw), draw); }
  void run(const Command& command, const Draw& draw);
  /// A cheaper `run`, straight after one that differed only in its region and its blocks.
  void run_again(const Command& command, const Draw& draw);
  /// Binds a compute shader, with its uniforms and inputs, for the caller to dispatch.
  const StorageBlocks& use_for_compute(std::span<const Texture* const> inputs);

 private:
  struct Unit {
    std::size_t slot;
    GLint parameters;  ///< The location of its `parameters_uniform`, if it has one.
  };
  struct Compiled {
    glsl::Specialization specialization;
    Program program;
    // The rest is known once it is linked.
    std::optional<Geometry> geometry{};
    std::optional<StorageBlocks> storage_blocks{};
    std::vector<Unit> units{};
    Uniforms::Sent sent{};
    UniformBlocks::Bindings bindings{};
  };

  const std::shared_ptr<Compiled>& submitted(const glsl::Specialization& specialization);
  const std::shared_ptr<Compiled>& linked(const glsl::Specialization& specialization);
  void link(Compiled& compiled);
  const std::shared_ptr<Compiled>& checked(const Draw& draw);
  void use(Compiled& compiled, const Draw& draw);
  void draw_region(const Compiled& compiled, const Draw& draw);

  std::shared_ptr<Device> device_;
  std::string name_;
  FilterSource source_;
  Uniforms uniforms_;
  UniformBlocks blocks_;
  std::list<std::shared_ptr<Compiled>> programs_;  // the latest used first
  glsl::Specialization wanted_;                    // kept to spare each draw its allocations
  std::uint64_t failed_trials_ = 0;
  std::exception_ptr first_failure_;
};

}  // namespace gltensor::gl
