# The extension module. pip builds it from pyproject.toml, with the library as a subproject.
cmake_minimum_required(VERSION 3.25)
project(gltensor_python CXX)

option(GLTENSOR_USE_INSTALLED "Link an installed gltensor, and do not build this one" OFF)
if(GLTENSOR_USE_INSTALLED)
  find_package(gltensor REQUIRED)
else()
  foreach(part ONNX TFLITE SAVED_PLANS)
    set(GLTENSOR_BUILD_${part} ON)
  endforeach()
  block()
    set(CMAKE_UNITY_BUILD ON)
    add_subdirectory(../.. gltensor EXCLUDE_FROM_ALL)
  endblock()
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cc)
nanobind_add_module(_core NB_SUPPRESS_WARNINGS ${sources})
set_target_properties(_core PROPERTIES UNITY_BUILD ON VISIBILITY_INLINES_HIDDEN ON)
target_compile_options(_core PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-Wall -Wextra>)
target_link_libraries(_core PRIVATE gltensor::model)
install(TARGETS _core LIBRARY DESTINATION gltensor)
