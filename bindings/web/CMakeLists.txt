# gltensor.wasm: the C API as a module with no JavaScript of Emscripten's. Configure it with emcmake.
cmake_minimum_required(VERSION 3.25)
project(gltensor_web CXX)

set(CMAKE_BUILD_TYPE MinSizeRel CACHE STRING "" FORCE)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-fwasm-exceptions -Oz -flto)

# The system's own folder of headers would hide those of Emscripten's C library, so each library's gets a link in another.
set(headers ${PROJECT_BINARY_DIR}/headers)
file(MAKE_DIRECTORY ${headers})
foreach(header fmt/format.h fast_float/fast_float.h protozero/pbf_reader.hpp flatbuffers/flexbuffers.h)
  cmake_path(GET header PARENT_PATH library)
  find_path(system_${library} ${header} PATHS /usr/include /usr/local/include NO_CMAKE_FIND_ROOT_PATH)
  if(system_${library})
    file(CREATE_LINK ${system_${library}}/${library} ${headers}/${library} SYMBOLIC)
    string(TOUPPER ${library} name)
    set(GLTENSOR_${name}_INCLUDE_DIR ${headers} CACHE PATH "")
  endif()
endforeach()
foreach(part ONNX TFLITE SAVED_PLANS)
  set(GLTENSOR_BUILD_${part} ON)
endforeach()
add_subdirectory(../.. gltensor EXCLUDE_FROM_ALL)
# All but the loops over a tensor's elements is optimised for size.
set(loops core/half.cc core/host_data.cc runtime/packing.cc)
list(TRANSFORM loops PREPEND ${gltensor_SOURCE_DIR}/src/)
set_source_files_properties(${loops} TARGET_DIRECTORY gltensor_fast PROPERTIES COMPILE_OPTIONS -O2)

set(header ${gltensor_SOURCE_DIR}/include/gltensor/c/gltensor.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${header})
file(READ ${header} declarations)
string(REGEX MATCHALL "glt_[a-z_]+\\(" functions "${declarations}")
list(TRANSFORM functions REPLACE "(.*)\\(" "_\\1")
list(REMOVE_ITEM functions _glt_model_load _glt_plan_load)  # a browser has no files
list(JOIN functions "," functions)

file(CONFIGURE OUTPUT empty.cc CONTENT "")
add_executable(module ${PROJECT_BINARY_DIR}/empty.cc)
set_target_properties(module PROPERTIES OUTPUT_NAME gltensor SUFFIX .wasm)
target_link_libraries(module PRIVATE gltensor::c)
# Past -O1 Emscripten runs wasm-opt with flags that the one beside it on conda-forge lacks, so build.sh runs that itself.
target_link_options(module PRIVATE -O1 --profiling-funcs -fwasm-exceptions --no-entry -sSTANDALONE_WASM
                                   -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=4MB -sINITIAL_MEMORY=8MB
                                   -sEXPORTED_FUNCTIONS=_malloc,_free,${functions})
