# A user's project, with gltensor installed or, given GLTENSOR_URL, fetched from there.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

if(GLTENSOR_URL)
  set(before "${CMAKE_CXX_FLAGS}|${CMAKE_BUILD_TYPE}|${CMAKE_CXX_STANDARD}")
  include(FetchContent)
  FetchContent_Declare(gltensor GIT_REPOSITORY ${GLTENSOR_URL} GIT_TAG main)
  FetchContent_MakeAvailable(gltensor)
  get_directory_property(folders DIRECTORY ${gltensor_SOURCE_DIR} SUBDIRECTORIES)
  if(NOT before STREQUAL "${CMAKE_CXX_FLAGS}|${CMAKE_BUILD_TYPE}|${CMAKE_CXX_STANDARD}"
     OR NOT folders STREQUAL "${gltensor_SOURCE_DIR}/src")
    message(FATAL_ERROR "gltensor changed the parent's settings, or built more than its libraries: ${folders}")
  endif()
else()
  find_package(gltensor 0.1 REQUIRED)
endif()

# Through a shared library, which only position-independent archives can go into.
function(add_example name library)
  add_library(${name}_code SHARED ${EXAMPLES}/${name}.cc)
  target_link_libraries(${name}_code PRIVATE ${library})
  add_executable(${name} ${PROJECT_BINARY_DIR}/empty.cc)
  target_link_libraries(${name} PRIVATE ${name}_code)
endfunction()

file(WRITE ${PROJECT_BINARY_DIR}/empty.cc "")
add_example(first_filter gltensor::gltensor)
add_example(model gltensor::model)
add_example(host_app gltensor::onnx)
