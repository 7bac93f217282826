#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "gltensor/core/capabilities.h"
#include "gltensor/core/error.h"
#include "gltensor/core/log.h"

namespace gltensor {

namespace gl {
class Device;
struct Access;
}  // namespace gl

/// The way to a headless EGL display. `any` tries the others in the order in which they stand here.
enum class Platform { any, device, surfaceless, gbm, default_display };

struct ContextOptions {
  /// Unset, it comes from GLTENSOR_PROFILE ("native", "minimal" or "webgl"), and is `native` without that.
  std::optional<Profile> profile{};
  /// Checks for a GL error after every GL call and validates programs before they draw. Fetches out of range, mapped
  /// upload buffers and recycled textures all give NaN. Unset, it is on if GLTENSOR_DEBUG is "1".
  std::optional<bool> debug{};
  /// An index into `GLContext::devices()`. Unset, it comes from GLTENSOR_DEVICE; without that, the first device that
  /// works is taken, hardware before software. Adopted and shared contexts ignore it, and `platform`.
  std::optional<int> device{};
  Platform platform = Platform::any;
  LogCallback log{};
  LogLevel log_level = LogLevel::warning;
  /// Where program binaries and the autotuner's results are kept between runs; processes may share it. It is made if
  /// need be, and is only a warning if it cannot be written. A driver runs what it holds, so others must not write
  /// there.
  std::filesystem::path cache_folder{};
  /// Asks the driver to compile shaders on all cores. It stays set in an adopted context. Leave it off if another
  /// thread may be using GL while this context is made: NVIDIA's driver (580) then crashes.
  bool parallel_compile = false;
  /// The bytes that programs and their text may take in `cache_folder`. Those used longest ago make way; tuning results
  /// always stay.
  std::uint64_t cache_limit = std::uint64_t{64} << 20;
  /// A call that would wait for the driver to compile a program throws `not_ready` instead, and the compiling goes on.
  /// So a filter's faults may show only when it first runs. It needs KHR_parallel_shader_compile, and does nothing
  /// without.
  bool polls_programs = false;
};

struct DeviceInfo {
  int index = 0;
  std::string name;  ///< The driver's name for it, its DRM node, or its vendor.
  bool software = false;
};

/// Counters for profiling and for finding leaks.
struct ContextStats {
  std::uint64_t draws = 0;
  std::uint64_t programs_compiled = 0;
  std::uint64_t objects_created = 0;  ///< GL objects of all kinds, apart from fences.
  std::uint64_t bytes_uploaded = 0;   ///< To textures and uniform buffers.
  std::size_t live_objects = 0;
  std::size_t live_bytes = 0;         ///< In textures and buffers that gltensor owns.
  std::uint64_t programs_loaded = 0;  ///< From the cache folder, and so not compiled.
  // The time that calls have spent.
  double seconds_planning = 0;     ///< In turning graphs into shaders, layouts and draws.
  double seconds_on_programs = 0;  ///< In compiling programs, or in loading them from the cache folder.
  double seconds_on_weights = 0;   ///< In packing and uploading weights, and other values that go up once.
  std::uint64_t readbacks = 0;     ///< Of a texture or a tensor, to the host.
};

/// Returns the address of a GL function, as `eglGetProcAddress` or `SDL_GL_GetProcAddress` does.
using GLLoader = std::function<void*(const char* name)>;

/// An OpenGL ES 3.0 context: gltensor's own headless one, or the host's. Move-only.
///
/// Every call on it or on its objects makes it current, and puts back the context and the GL state that were there.
/// One thread at a time may use it and its objects; a call that overlaps another thread's throws `wrong_thread`.
/// Destroying it frees all its GL objects. Their C++ objects may live on, and throw `invalid_state` when used.
class GLContext {
 public:
  /// Makes a headless context. Throws `no_context`, with what was tried and what to install.
  GLContext();
  explicit GLContext(const ContextOptions& options);

  /// Works in the EGL context that is current on this thread. The host keeps it, and destroys it after the result.
  /// Throws `no_context` if there is none, or if it is neither OpenGL ES 3.0 or later nor desktop GL with all of that.
  [[nodiscard]] static GLContext adopt_current(const ContextOptions& options = {});
  /// The same for a context from any window system. gltensor cannot make that one current, so the host must have it
  /// current for every call and destructor. `loader` is used during this call only. A call from another thread than
  /// this one throws `wrong_thread`, until `move_to_this_thread`.
  [[nodiscard]] static GLContext adopt_current(const GLLoader& loader, const ContextOptions& options = {});

  /// Makes a context of gltensor's own that shares textures, buffers and fences with the EGL context that is current on
  /// this thread. Any thread may then use it, while the host goes on drawing. Throws `no_context`.
  [[nodiscard]] static GLContext share_current(const ContextOptions& options = {});

  /// The EGL devices, which may be none. Throws `no_context` if there is no EGL library.
  [[nodiscard]] static std::vector<DeviceInfo> devices();

  GLContext(GLContext&& other) noexcept;
  GLContext& operator=(GLContext&& other) noexcept;
  GLContext(const GLContext&) = delete;
  GLContext& operator=(const GLContext&) = delete;
  ~GLContext();

  [[nodiscard]] const Capabilities& capabilities() const;
  [[nodiscard]] ContextStats stats() const;
  /// Waits until the GPU has done all the work given to it.
  void finish();
  /// Makes the GPU hold back later work until `sync`, a `GLsync` that a sharing context has made and flushed. It
  /// returns at once, and the host may then delete the fence. Throws `invalid_argument` if that is no fence.
  void wait_for(void* sync);
  /// The GL errors that the host had left pending, which gltensor had to clear. Each kind is listed once.
  [[nodiscard]] std::vector<unsigned> take_host_errors();
  /// For a context adopted with a loader, which the host has now made current on this thread. Others need no such call.
  void move_to_this_thread();

  /// Keeps the context current, and the host's state set aside, across many calls, which makes small calls far cheaper.
  /// Scopes nest, and end on the thread that opened them. The GL state is gltensor's while one is open: leave GL calls
  /// that change it until afterwards.
  class Scope {
   public:
    explicit Scope(GLContext& context);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
  };

 private:
  friend struct gl::Access;
  explicit GLContext(std::shared_ptr<gl::Device> device);

  std::shared_ptr<gl::Device> device_;
};

}  // namespace gltensor
