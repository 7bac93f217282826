# A user's project, with gltensor installed or, given GLTENSOR_SOURCE, as a subproject.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)
set(LIBRARY gltensor CACHE STRING "The library that EXAMPLE needs")

if(GLTENSOR_SOURCE)
  set(before "${CMAKE_CXX_FLAGS}|${CMAKE_BUILD_TYPE}|${CMAKE_CXX_STANDARD}")
  include(FetchContent)
  FetchContent_Declare(gltensor SOURCE_DIR ${GLTENSOR_SOURCE})
  FetchContent_MakeAvailable(gltensor)
  get_directory_property(folders DIRECTORY ${GLTENSOR_SOURCE} SUBDIRECTORIES)
  if(NOT before STREQUAL "${CMAKE_CXX_FLAGS}|${CMAKE_BUILD_TYPE}|${CMAKE_CXX_STANDARD}"
     OR NOT folders STREQUAL "${GLTENSOR_SOURCE}/src")
    message(FATAL_ERROR "gltensor changed the parent's settings, or built more than its library: ${folders}")
  endif()
else()
  find_package(gltensor 0.1 REQUIRED)
endif()

# Through a shared library, which only position-independent archives can go into.
add_library(program SHARED ${EXAMPLE})
target_link_libraries(program PRIVATE gltensor::${LIBRARY})
file(WRITE ${PROJECT_BINARY_DIR}/empty.cc "")
add_executable(consumer ${PROJECT_BINARY_DIR}/empty.cc)
target_link_libraries(consumer PRIVATE program)
