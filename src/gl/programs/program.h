#pragma once

#include <functional>
#include <string>
#include <vector>

#include "gl/device/device.h"

namespace gltensor::gl {

/// A GL program. Construction loads it from the cache or only submits it, so that a driver can compile several at once.
class Program {
 public:
  struct Resource {
    std::string name;
    GLenum type = 0;
    int count = 1;
    int block = -1;  ///< The index of the uniform block that holds it.
  };
  struct Block {
    std::string name;
    std::size_t size = 0;
  };

  struct Source {
    ObjectType type;
    std::string text;
  };

  using Writer = std::function<std::vector<Source>()>;

  /// `write` must serve until `link`. With a `key` that stands for its text, it is called only if the cache lacks that.
  Program(Device& device, std::string key, Writer write);

  /// Waits for the driver. Throws `bad_shader` with its log, or `not_ready`, after which it may be called again.
  void link();
  void use() const;
  /// Throws if the driver would refuse to draw with the program in the present state.
  void validate() const;

  [[nodiscard]] GLuint name() const { return program_.name(); }
  // What the driver kept. An array's name has no "[0]".
  [[nodiscard]] std::vector<Resource> uniforms() const;
  [[nodiscard]] std::vector<Resource> attributes() const;
  [[nodiscard]] std::vector<Block> blocks() const;
  [[nodiscard]] GLint location(const std::string& uniform) const;

 private:
  void compile();
  bool load_binary();
  void store_binary() const;
  [[nodiscard]] GLint parameter(GLenum name) const;
  [[nodiscard]] std::string log() const;
  template <class Query>
  std::vector<Resource> resources(GLenum count, const Query& query) const;

  Device& device_;
  Handle program_;
  // These last until it is linked.
  std::vector<std::pair<ObjectType, Handle>> shaders_;
  std::string cache_key_;
  Writer write_;
};

}  // namespace gltensor::gl
