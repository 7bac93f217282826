cmake_minimum_required(VERSION 3.25)
project(
  gltensor
  VERSION 0.1.0
  DESCRIPTION "Tensor compute in OpenGL ES 3.0 fragment shaders"
  LANGUAGES CXX)

option(GLTENSOR_FETCH "Download the dependencies that the system lacks" ON)
include(cmake/Dependencies.cmake)

# A parent project that has all that the core library needs is not sent to the network for a format's library.
function(gltensor_format_option name description library header)
  gltensor_find_headers(${library} ${header} OPTIONAL)
  string(TOUPPER GLTENSOR_${library}_INCLUDE_DIR found)
  if(PROJECT_IS_TOP_LEVEL OR ${found} OR GLTENSOR_HAS_FETCHED)
    set(by_default ON)
  endif()
  option(${name} ${description} ${by_default})
endfunction()
gltensor_format_option(GLTENSOR_BUILD_ONNX "Give gltensor::model a reader for ONNX" protozero protozero/pbf_reader.hpp)
gltensor_format_option(GLTENSOR_BUILD_TFLITE "Give gltensor::model a reader for TensorFlow Lite" flatbuffers
                       flatbuffers/flexbuffers.h)
gltensor_format_option(GLTENSOR_BUILD_SAVED_PLANS "Save and load plans" flatbuffers flatbuffers/flexbuffers.h)
include(CMakeDependentOption)
cmake_dependent_option(GLTENSOR_BUILD_CLI "Build the gltensor command" ${PROJECT_IS_TOP_LEVEL}
                       "GLTENSOR_BUILD_ONNX OR GLTENSOR_BUILD_TFLITE" OFF)
option(GLTENSOR_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GLTENSOR_BUILD_EXAMPLES "Build the examples and the demo" ${PROJECT_IS_TOP_LEVEL})
option(GLTENSOR_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GLTENSOR_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})
option(GLTENSOR_WARNINGS_AS_ERRORS "Treat compiler warnings in gltensor's own code as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/TargetDefaults.cmake)
include(cmake/Glad.cmake)

add_subdirectory(src)

if(GLTENSOR_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(GLTENSOR_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(GLTENSOR_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(GLTENSOR_INSTALL)
  include(cmake/Install.cmake)
endif()
