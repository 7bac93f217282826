# A user's project that has no C++, with gltensor installed.
cmake_minimum_required(VERSION 3.25)
project(c_consumer C)
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)

find_package(gltensor REQUIRED)
foreach(library c c_shared)
  add_executable(with_${library} ${EXAMPLES}/c_app.c)
  target_link_libraries(with_${library} PRIVATE gltensor::${library} EGL GLESv2)
endforeach()
