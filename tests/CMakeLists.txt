find_package(GTest REQUIRED)

function(gltensor_add_test_program name)
  add_executable(${name} ${ARGN})
  gltensor_target_defaults(${name})
  gltensor_use_internals(${name})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE gltensor::gltensor GTest::gmock)
  target_precompile_headers(${name} PRIVATE <gmock/gmock.h> <random>)
  # The tests spend their time in the driver, so optimising them would only slow the build.
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-O0>)
endfunction()

file(GLOB host_sources CONFIGURE_DEPENDS core/*.cc gl/glsl/*.cc graph/*.cc kernels/*.cc)
gltensor_add_test_program(gltensor_host_tests ${host_sources})
target_link_libraries(gltensor_host_tests PRIVATE GTest::gmock_main)
add_test(NAME host COMMAND gltensor_host_tests --gtest_brief=1)

file(GLOB gpu_sources CONFIGURE_DEPENDS support/*.cc gl/*.cc runtime/*.cc runtime/ops/*.cc)
gltensor_add_test_program(gltensor_gpu_tests ${gpu_sources})

# In shards and not a process for each test, so that tests share a context and its compiled programs.
foreach(profile native minimal)
  foreach(shard 0 1)
    add_test(NAME gpu.${profile}.${shard} COMMAND gltensor_gpu_tests --gtest_brief=1)
    set_tests_properties(
      gpu.${profile}.${shard} PROPERTIES ENVIRONMENT "GLTENSOR_PROFILE=${profile};GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
  endforeach()
endforeach()
