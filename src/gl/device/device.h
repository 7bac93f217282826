#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <utility>
#include <vector>

#include "core/logger.h"
#include "core/target.h"
#include "gl/device/bindings.h"
#include "gl/device/disk_cache.h"
#include "gl/device/handle.h"
#include "gl/device/host_state.h"
#include "gl/platform/api.h"
#include "gl/platform/context.h"

namespace gltensor::gl {

/// What a `GLContext` and its objects share. It outlives the context for as long as they do.
/// Apart from `defer`, `close` and the constant accessors, it may be used only while a `Current` holds it.
class Device : public std::enable_shared_from_this<Device> {
 public:
  using Task = std::function<void(Device&)>;

  /// `platform` is null for a context that only the host can make current.
  static std::shared_ptr<Device> open(std::unique_ptr<PlatformContext> platform, const GLLoader& loader,
                                      const ContextOptions& options);
  Device(std::unique_ptr<PlatformContext> platform, const ContextOptions& options);
  /// Frees every GL object, once no call or scope is using them.
  void close() noexcept;

  [[nodiscard]] const Api& gl() const { return *api_; }
  [[nodiscard]] const Target& target() const { return target_; }
  [[nodiscard]] const Capabilities& capabilities() const { return target_.capabilities; }
  [[nodiscard]] const DriverTraits& traits() const { return target_.traits; }
  /// Lets tests take another driver's paths. Call it before anything is compiled.
  void set_traits(const DriverTraits& traits) { target_.traits = traits; }
  [[nodiscard]] bool debug() const { return debug_; }
  [[nodiscard]] bool polls_programs() const { return polls_programs_; }
  [[nodiscard]] bool is_closing() const { return closing_; }
  [[nodiscard]] const Logger& log() const { return log_; }
  [[nodiscard]] ContextStats& stats() { return stats_; }
  [[nodiscard]] DiskCache& cache() { return *cache_; }
  [[nodiscard]] Bindings& bindings() { return *bindings_; }
  [[nodiscard]] Registry& registry() { return *registry_; }

  /// Throws for any GL error since the last check. `doing` reads as "making a texture".
  void check(std::string_view doing);
  /// Whether GL has found fault with an argument since the last check. It throws for any other error.
  [[nodiscard]] bool was_refused(std::string_view doing);
  /// `check` after a wait or a failure, where some drivers tell of a reset only when they are asked.
  void check_after_wait(std::string_view doing);
  [[nodiscard]] std::vector<GLenum> take_host_errors() { return std::exchange(host_errors_, {}); }
  /// It needs no `Current`.
  void move_to_this_thread();
  /// Waits until the GPU has done all its work.
  void finish();
  /// Hands the work so far to the GPU as a job of its own.
  void flush() const { gl().Flush(); }
  /// Later draws see what earlier ones wrote to the bound framebuffer. It needs `Capabilities::texture_barriers`.
  void texture_barrier() const { gl().optional.TextureBarrier(); }

  // These change bindings that the host's state saves on demand.
  void bind_texture(int unit, GLenum target, GLuint texture, GLuint sampler, bool activates = true);
  void bind_range(GLenum target, int index, GLuint buffer, std::size_t offset, std::size_t size);
  /// For a texture whose name the host has: until the call ends, its swizzle and base level are the defaults.
  /// It may bind the texture to unit 0.
  void take_over(GLuint texture);
  void destroy(ObjectId id);

  /// Runs `task` with the context held: now if this thread used it last, else at its next use, and never once it is
  /// closed. This is how destructors stay safe on any thread.
  void defer(Task task) noexcept;

  /// This context's one `Service`, made from the device on first use and destroyed with the context.
  /// One with a `release()` is a cache, which is emptied when the driver runs out of memory.
  template <class Service>
  Service& service() {
    const void* key = &kServiceKey<Service>;
    for (const auto& [known, service] : services_) {
      if (known == key) return *static_cast<Service*>(service.get());
    }
    const auto service = std::make_shared<Service>(*this);
    services_.emplace_back(key, service);
    if constexpr (requires { service->release(); }) releases_.push_back([cache = service.get()] { cache->release(); });
    return *service;
  }

 private:
  friend class Current;
  template <class Service>
  static constexpr char kServiceKey = 0;

  void claim(bool tidying);
  void release() noexcept;
  void begin();
  void end() noexcept;
  void run_deferred() noexcept;
  void check_thread() const;
  void release_caches() noexcept;
  [[nodiscard]] bool was_reset() const;
  [[noreturn]] void report(GLenum error, const std::string& when);

  std::unique_ptr<PlatformContext> platform_;
  bool hosted_;
  bool debug_;
  bool polls_programs_;
  Logger log_;
  std::optional<Api> api_;
  std::optional<Bindings> bindings_;
  std::optional<Registry> registry_;
  std::optional<HostState> host_;
  std::optional<DiskCache> cache_;
  Target target_;
  ContextStats stats_;
  std::vector<std::pair<const void*, std::shared_ptr<void>>> services_;
  int depth_ = 0;
  bool lost_ = false;
  bool short_of_memory_ = false;
  std::list<std::function<void()>> releases_;  // freeing an object may make a service
  std::vector<GLenum> host_errors_;

  std::atomic<std::thread::id> user_;
  std::atomic<std::thread::id> home_ = std::this_thread::get_id();  // of a context that only the host can make current
  std::atomic<bool> closing_ = false;
  std::mutex mutex_;  // guards the rest
  std::condition_variable released_;
  std::thread::id last_user_;
  bool tidying_ = false;
  bool closed_ = false;
  std::vector<Task> deferred_;
};

/// Shares an object such that it is destroyed with the context held, and so with one switch of context at most.
template <class T>
std::shared_ptr<T> share_on(Device& device, std::unique_ptr<T> object) {
  return {object.release(), [owner = device.shared_from_this()](T* doomed) {
            owner->defer([last = std::shared_ptr<T>(doomed)](Device& /*device*/) {});
          }};
}

/// Holds a device for this thread, with its context current and in the baseline state.
class Current {
 public:
  enum class Purpose {
    work,
    /// For destructors: other threads wait for it instead of failing, and a closing or lost context is accepted.
    tidying,
  };

  explicit Current(Device& device, Purpose purpose = Purpose::work);
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current();

 private:
  void leave() noexcept;

  std::shared_ptr<Device> device_;
  std::optional<PlatformContext::Displaced> displaced_;
  Purpose purpose_;
};

}  // namespace gltensor::gl
