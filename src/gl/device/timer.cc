#include "gl/device/timer.h"

#include <limits>
#include <optional>

#include "core/timing.h"

namespace gltensor::gl {
namespace {

class ActiveQuery {
 public:
  ActiveQuery(const Api& gl, GLuint query) : gl_(gl) { gl.BeginQuery(GL_TIME_ELAPSED_EXT, query); }
  ActiveQuery(const ActiveQuery&) = delete;
  ActiveQuery& operator=(const ActiveQuery&) = delete;
  ~ActiveQuery() { gl_.EndQuery(GL_TIME_ELAPSED_EXT); }

 private:
  const Api& gl_;
};

bool has_free_timer(const Device& device) {
  if (!device.capabilities().gpu_timers || !device.traits().whole_timers) return false;
  GLint hosts = 0;
  device.gl().GetQueryiv(GL_TIME_ELAPSED_EXT, GL_CURRENT_QUERY, &hosts);
  return hosts == 0;
}

}  // namespace

double time_on_gpu(Device& device, const std::function<void()>& work) {
  const Api& gl = device.gl();
  const Handle query = has_free_timer(device) ? Handle(device, ObjectType::query) : Handle();
  device.finish();
  const Stopwatch watch;
  {
    std::optional<ActiveQuery> active;
    if (query) active.emplace(gl, query.name());
    work();
  }
  device.finish();
  const double waited = watch.seconds();
  // The query's 32 bits of nanoseconds hold about four seconds, and a change of clock speed voids it.
  constexpr double kNanosecond = 1e-9;
  if (!query || waited > std::numeric_limits<GLuint>::max() * kNanosecond) return waited;
  GLuint nanoseconds = 0;
  gl.GetQueryObjectuiv(query.name(), GL_QUERY_RESULT, &nanoseconds);
  return gl.integer(GL_GPU_DISJOINT_EXT) ? waited : nanoseconds * kNanosecond;
}

}  // namespace gltensor::gl
