#include "c/handles.h"

namespace gltensor::c {
namespace {

GLContext context_for(const glt_context_options& given) {
  ContextOptions options{.cache_folder = or_empty(given.cache_folder),
                         .parallel_compile = given.parallel_compile != 0,
                         .polls_programs = given.polls_programs != 0};
  if (given.is_minimal != 0) options.profile = Profile::minimal;
  if (given.is_debug != 0) options.debug = true;
  if (given.cache_limit != 0) options.cache_limit = given.cache_limit;
  if (given.log) {
    options.log = [given](LogLevel level, std::string_view message) {
      given.log(static_cast<std::int32_t>(level), std::string(message).c_str(), given.user);
    };
  }
  const std::int32_t kind = choice(given.kind, GLT_CONTEXT_SHARE, "kind");
  if (given.loader) {
    if (kind != GLT_CONTEXT_ADOPT) fail(ErrorCode::invalid_argument, "`loader` is only for GLT_CONTEXT_ADOPT");
    return GLContext::adopt_current([&](const char* name) { return given.loader(name, given.user); }, options);
  }
  if (kind == GLT_CONTEXT_HEADLESS) return GLContext(options);
  return kind == GLT_CONTEXT_ADOPT ? GLContext::adopt_current(options) : GLContext::share_current(options);
}

}  // namespace
}  // namespace gltensor::c

using namespace gltensor;
using namespace gltensor::c;

glt_status glt_context_create(const glt_context_options* options, glt_context** context) {
  return guarded([&] {
    glt_context*& made = cleared(context, "context");
    made = publish(std::make_shared<ContextObject>(context_for(take_struct(options, "options"))));
  });
}

glt_status glt_context_destroy(glt_context* context) { return destroy<ContextObject>(context); }

glt_status glt_context_get_info(glt_context* context, glt_context_info* info) {
  return guarded([&] {
    const auto object = find<ContextObject>(context);
    const Capabilities& device = object->gl.capabilities();
    const ContextStats stats = object->gl.stats();
    give_struct(info,
                {0, device.renderer.c_str(), device.version.c_str(), device.max_texture_size, device.half_targets,
                 device.float_targets, device.external_textures, stats.programs_compiled, stats.live_bytes},
                "info");
  });
}

glt_status glt_context_finish(glt_context* context) {
  return guarded([&] { find<ContextObject>(context)->gl.finish(); });
}

glt_status glt_context_begin_scope(glt_context* context) {
  return guarded([&] {
    const auto object = find<ContextObject>(context);
    // Made apart, so that another thread is refused before it touches the list.
    std::list<GLContext::Scope> scope;
    scope.emplace_back(object->gl);
    object->scopes.splice(object->scopes.begin(), scope);
    object->scope_thread = std::this_thread::get_id();
  });
}

glt_status glt_context_end_scope(glt_context* context) {
  return guarded([&] {
    const auto object = find<ContextObject>(context);
    if (object->scope_thread.load() != std::this_thread::get_id())
      fail(ErrorCode::invalid_state, "this thread has begun no scope");
    std::list<GLContext::Scope> ending;
    ending.splice(ending.begin(), object->scopes, object->scopes.begin());
    if (object->scopes.empty()) object->scope_thread = std::thread::id();
  });
}

glt_status glt_context_move_to_this_thread(glt_context* context) {
  return guarded([&] { find<ContextObject>(context)->gl.move_to_this_thread(); });
}
