gltensor_find_benchmark()

add_executable(gltensor_bench main.cc convolution.cc overhead.cc planning.cc)
gltensor_target_defaults(gltensor_bench)
gltensor_use_internals(gltensor_bench) # for the hand-written GL that it compares with
target_link_libraries(gltensor_bench PRIVATE gltensor::gltensor benchmark::benchmark)

if(GLTENSOR_BUILD_ONNX)
  target_sources(gltensor_bench PRIVATE soak.cc)
  target_link_libraries(gltensor_bench PRIVATE gltensor::model)
  target_compile_definitions(gltensor_bench PRIVATE GLTENSOR_SOAK_MODEL="${PROJECT_SOURCE_DIR}/tests/project/mask.onnx")

  add_library(native_run MODULE EXCLUDE_FROM_ALL native_run.cc)
  gltensor_target_defaults(native_run)
  target_link_libraries(native_run PRIVATE gltensor::model)
endif()
