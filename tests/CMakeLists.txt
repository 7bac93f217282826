set(GLTENSOR_GTEST_SOURCE "" CACHE PATH "GoogleTest's sources, for a toolchain that has no build of it")
if(GLTENSOR_GTEST_SOURCE)
  set(INSTALL_GTEST OFF)
  add_subdirectory(${GLTENSOR_GTEST_SOURCE} googletest EXCLUDE_FROM_ALL SYSTEM)
else()
  find_package(GTest REQUIRED)
endif()

function(gltensor_add_test_program name)
  add_executable(${name} ${ARGN})
  gltensor_target_defaults(${name})
  gltensor_use_internals(${name})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE gltensor::gltensor GTest::gmock)
  # The tests spend their time in the driver, so optimising them would only slow the build.
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endfunction()

file(GLOB host_sources CONFIGURE_DEPENDS core/*.cc gl/glsl/*.cc graph/*.cc kernels/*.cc)
gltensor_add_test_program(gltensor_host_tests ${host_sources})
target_link_libraries(gltensor_host_tests PRIVATE GTest::gmock_main)
add_test(NAME host COMMAND gltensor_host_tests --gtest_brief=1)

if(CMAKE_CROSSCOMPILING)
  return()
endif()

file(GLOB gpu_sources CONFIGURE_DEPENDS support/*.cc gl/*.cc runtime/*.cc runtime/ops/*.cc)
gltensor_add_test_program(gltensor_gpu_tests ${gpu_sources})

if(GLTENSOR_BUILD_CLI)
  file(GLOB model_sources CONFIGURE_DEPENDS onnx/*.cc cli/*.cc embedding/*.cc)
  target_sources(gltensor_gpu_tests PRIVATE ${model_sources})
  target_link_libraries(gltensor_gpu_tests PRIVATE gltensor_commands)
  target_compile_definitions(
    gltensor_gpu_tests PRIVATE GLTENSOR_COMMAND="$<TARGET_FILE:gltensor_cli>" GLTENSOR_DOCS="${PROJECT_SOURCE_DIR}/docs"
                               GLTENSOR_TEST_PHOTOS="${CMAKE_CURRENT_SOURCE_DIR}/cli/photos")
  add_dependencies(gltensor_gpu_tests gltensor_cli)
  foreach(profile native minimal)
    add_test(NAME onnx.backend.${profile} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/onnx/backend.sh $<TARGET_FILE:gltensor_cli>)
    set_tests_properties(onnx.backend.${profile} PROPERTIES ENVIRONMENT GLTENSOR_PROFILE=${profile} COST 50)
  endforeach()
  add_test(NAME threads COMMAND gltensor_gpu_tests --gtest_brief=1 --gtest_filter=Threads*:Context*)
  add_subdirectory(fuzz)
endif()

set(shader_folder ${CMAKE_CURRENT_BINARY_DIR}/shaders)
add_test(NAME shaders.start COMMAND sh -c "rm -rf \"$0\" && mkdir \"$0\"" ${shader_folder})
add_test(NAME shaders.validate COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/project/shaders.sh ${shader_folder})
set_tests_properties(shaders.start PROPERTIES FIXTURES_SETUP shaders)
set_tests_properties(shaders.validate PROPERTIES FIXTURES_CLEANUP shaders)

# In shards and not a process for each test, so that tests share a context and its compiled programs.
foreach(profile native minimal)
  foreach(shard 0 1)
    add_test(NAME gpu.${profile}.${shard} COMMAND gltensor_gpu_tests --gtest_brief=1)
    set(environment GLTENSOR_PROFILE=${profile} GTEST_TOTAL_SHARDS=2 GTEST_SHARD_INDEX=${shard}
                    GLTENSOR_TEST_SHADERS=${shader_folder})
    set_tests_properties(gpu.${profile}.${shard} PROPERTIES ENVIRONMENT "${environment}" FIXTURES_REQUIRED shaders COST 100)
  endforeach()
endforeach()

# Mesa's other ways of being a driver, for the layer that talks to it.
set(gl_layer "--gtest_filter=Context*:Host*:Texture*:Transfer*:Filter*:Uniforms*:Blocks*:Misuse*:BadShader*:Tensor*:Plan.Runs*:Plan.Reports*:Frames*:Mapping*:Lut*:BufferConversion*:ComputeKernel*")
add_test(NAME gpu.softpipe COMMAND gltensor_gpu_tests --gtest_brief=1 ${gl_layer})
set_tests_properties(gpu.softpipe PROPERTIES ENVIRONMENT GALLIUM_DRIVER=softpipe)
add_test(NAME gpu.es30 COMMAND gltensor_gpu_tests --gtest_brief=1 ${gl_layer})
set_tests_properties(
  gpu.es30 PROPERTIES ENVIRONMENT
  "MESA_GLES_VERSION_OVERRIDE=3.0;MESA_EXTENSION_OVERRIDE=-GL_EXT_color_buffer_float -GL_EXT_color_buffer_half_float")

# A sanitized archive links only into sanitized programs.
if(NOT CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize")
  add_subdirectory(project)
endif()
