gltensor_find_googletest()

function(gltensor_test_defaults target)
  gltensor_target_defaults(${target})
  gltensor_use_internals(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/examples)
  target_link_libraries(${target} PRIVATE gltensor::gltensor GTest::gmock)
  # The tests spend their time in the driver, so optimising them would only slow the build.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endfunction()

file(GLOB host_sources CONFIGURE_DEPENDS core/*.cc gl/glsl/*.cc graph/*.cc compiler/*.cc examples/*.cc)
add_executable(gltensor_host_tests ${host_sources} ${PROJECT_SOURCE_DIR}/examples/text/text_boxes.cc)
gltensor_test_defaults(gltensor_host_tests)
target_link_libraries(gltensor_host_tests PRIVATE GTest::gmock_main)
add_test(NAME host COMMAND gltensor_host_tests --gtest_brief=1)

# For scripts/on-driver and bench/shader_stats.py.
add_library(kernel_answers OBJECT EXCLUDE_FROM_ALL drivers/kernel_answers.cc)
add_executable(compile_shaders EXCLUDE_FROM_ALL drivers/compile_shaders.cc)
gltensor_target_defaults(kernel_answers)
gltensor_target_defaults(compile_shaders)
target_compile_definitions(compile_shaders PRIVATE EGL_NO_X11)
target_link_libraries(compile_shaders PRIVATE -l:libEGL.so.1 -l:libGLESv2.so.2)

file(GLOB gpu_sources CONFIGURE_DEPENDS support/*.cc gl/*.cc runtime/*.cc ops/*.cc vision/*.cc)
if(NOT GLTENSOR_BUILD_SAVED_PLANS)
  list(FILTER gpu_sources EXCLUDE REGEX "/saved_plan_test.cc$")
endif()
add_executable(gltensor_gpu_tests ${gpu_sources})
gltensor_test_defaults(gltensor_gpu_tests)

if(GLTENSOR_BUILD_CLI AND GLTENSOR_BUILD_ONNX AND GLTENSOR_BUILD_TFLITE AND GLTENSOR_BUILD_SAVED_PLANS)
  set(tests_models ON)
  file(GLOB model_sources CONFIGURE_DEPENDS model/*.cc onnx/*.cc tflite/*.cc embedding/*.cc c/*.cc)
  list(FILTER model_sources EXCLUDE REGEX "/(calibration|saved_model)_test.cc$")
  target_sources(gltensor_gpu_tests PRIVATE ${model_sources})
  target_include_directories(gltensor_gpu_tests SYSTEM PRIVATE ${GLTENSOR_FLATBUFFERS_INCLUDE_DIR})
  target_link_libraries(gltensor_gpu_tests PRIVATE gltensor_commands gltensor::c)
endif()

# The rest needs files and programs of this machine's. The tests above run on a device as they are.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

foreach(library nativewindow EGL)
  add_library(stand_in_${library} SHARED android/stand_in.cc)
  gltensor_target_defaults(stand_in_${library})
  target_include_directories(stand_in_${library} PRIVATE .)
  set_target_properties(stand_in_${library} PROPERTIES OUTPUT_NAME ${library} LIBRARY_OUTPUT_DIRECTORY android)
  add_dependencies(gltensor_gpu_tests stand_in_${library})
endforeach()
target_sources(gltensor_gpu_tests PRIVATE android/hardware_buffer_test.cc)
target_compile_definitions(gltensor_gpu_tests PRIVATE GLTENSOR_NATIVE_WINDOW="$<TARGET_FILE:stand_in_nativewindow>"
                                                      GLTENSOR_ANDROID_EGL="$<TARGET_FILE:stand_in_EGL>")

# usage: add_gpu_test(NAME FILTER [VARIABLE=VALUE...])
function(add_gpu_test name filter)
  add_test(NAME ${name} COMMAND gltensor_gpu_tests --gtest_brief=1 --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${ARGN}")
endfunction()

# On small tensors llvmpipe spends its time in compiling, and a third of that goes if LLVM does not optimise.
set(quick_compiles GALLIVM_PERF=nopt)

set(samples ${PROJECT_SOURCE_DIR}/build/samples)
add_test(NAME samples COMMAND ${PROJECT_SOURCE_DIR}/scripts/samples)
set_tests_properties(samples PROPERTIES FIXTURES_SETUP samples COST 200)

if(tests_models)
  file(GLOB model_sources CONFIGURE_DEPENDS model/calibration_test.cc model/saved_model_test.cc networks/*.cc cli/*.cc)
  target_sources(gltensor_gpu_tests PRIVATE ${model_sources})
  target_compile_definitions(
    gltensor_gpu_tests
    PRIVATE GLTENSOR_COMMAND="$<TARGET_FILE:gltensor_cli>" GLTENSOR_DOCS="${PROJECT_SOURCE_DIR}/docs"
            GLTENSOR_SAMPLES="${samples}" GLTENSOR_TEST_ANSWERS="${CMAKE_CURRENT_SOURCE_DIR}/networks"
            GLTENSOR_TEST_PHOTOS="${CMAKE_CURRENT_SOURCE_DIR}/cli/photos")
  add_dependencies(gltensor_gpu_tests gltensor_cli)
  foreach(profile native minimal)
    add_test(NAME onnx.backend.${profile} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/onnx/backend.sh $<TARGET_FILE:gltensor_cli>)
    add_test(NAME cases.${profile} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/model/cases.sh $<TARGET_FILE:gltensor_cli>)
    set_tests_properties(onnx.backend.${profile} cases.${profile} PROPERTIES COST 50
                         ENVIRONMENT "GLTENSOR_PROFILE=${profile};${quick_compiles}")
    add_gpu_test(networks.${profile} RealNetworks.* GLTENSOR_PROFILE=${profile})
    set_tests_properties(networks.${profile} PROPERTIES FIXTURES_REQUIRED samples COST 70)
  endforeach()
  # In any other build, the shards below run these.
  if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize=thread")
    add_gpu_test(threads Threads*:Context*)
  endif()
  add_subdirectory(fuzz)
endif()

set(shader_folder ${CMAKE_CURRENT_BINARY_DIR}/shaders)
add_test(NAME shaders.start COMMAND sh -c "rm -rf \"$0\" && mkdir \"$0\"" ${shader_folder})
add_test(NAME shaders.validate COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/project/shaders.sh ${shader_folder})
set_tests_properties(shaders.start PROPERTIES FIXTURES_SETUP shaders COST 200)
set_tests_properties(shaders.validate PROPERTIES FIXTURES_CLEANUP shaders)

# In shards and not a process for each test, so that tests share a context and its compiled programs.
foreach(profile native minimal)
  foreach(shard 0 1)
    add_gpu_test(gpu.${profile}.${shard} -RealNetworks.* GLTENSOR_PROFILE=${profile} GTEST_TOTAL_SHARDS=2
                 GTEST_SHARD_INDEX=${shard} ${quick_compiles} GLTENSOR_TEST_SHADERS=${shader_folder})
    set_tests_properties(gpu.${profile}.${shard} PROPERTIES FIXTURES_REQUIRED shaders COST 100)
  endforeach()
endforeach()

# The paths that only NVIDIA's driver takes: its half stores, live samplers, flushes, long steps and uniform blocks.
add_gpu_test(gpu.nvidia_traits Filter*:Tensor*:Plan.Runs*:Matmul*:Conv2d.WeightsThatFill*:Conv.Depthwise*:Reductions*:RandomGraphs*fp16
             GLTENSOR_TEST_TRAITS=NVIDIA GLTENSOR_TEST_GRAPHS=0,10 GLTENSOR_TEST_SHADERS=${shader_folder})
set_tests_properties(gpu.nvidia_traits PROPERTIES FIXTURES_REQUIRED shaders COST 40)

# Mesa's other ways of being a driver, for the layer that talks to it.
set(gl_layer "Context*:Host*:Texture*:Transfer*:Filter*:Uniforms*:Blocks*:Misuse*:BadShader*:Tensor*:Plan.Runs*:Plan.Reports*:Frames*:Mapping*:Lut*:BufferConversion*:ComputeKernel*")
add_gpu_test(gpu.softpipe ${gl_layer} GALLIUM_DRIVER=softpipe)
# The hostile host sets state that WebGL does not have. The package's tests have one that a page could be.
add_gpu_test(gpu.webgl ${gl_layer}:Plan.*:CApi*:Streaming*-HostileHost.* GLTENSOR_PROFILE=webgl)
add_gpu_test(gpu.es30 ${gl_layer} MESA_GLES_VERSION_OVERRIDE=3.0
             "MESA_EXTENSION_OVERRIDE=-GL_EXT_color_buffer_float -GL_EXT_color_buffer_half_float")

# A sanitized archive links only into sanitized programs.
if(NOT CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize")
  add_subdirectory(project)
endif()
