include(${PROJECT_SOURCE_DIR}/cmake/Pictures.cmake)

function(gltensor_add_cli_library name)
  add_library(${name} STATIC ${ARGN})
  gltensor_target_defaults(${name})
  gltensor_use_internals(${name})
endfunction()

# The examples read and write their photos with this too.
gltensor_add_cli_library(gltensor_photos photo.cc)
target_link_libraries(gltensor_photos PUBLIC gltensor::gltensor gltensor_pictures)

if(NOT GLTENSOR_BUILD_CLI)
  return()
endif()
gltensor_find_headers(cli11 CLI/CLI.hpp)
gltensor_find_headers(json nlohmann/json.hpp)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
set(json_sources bench.cc calibrate.cc compile.cc explain.cc info.cc report.cc targets.cc tune.cc)
list(REMOVE_ITEM sources main.cc photo.cc ${json_sources})
gltensor_add_cli_library(gltensor_commands ${sources})
target_link_libraries(gltensor_commands PUBLIC gltensor::model gltensor_photos Threads::Threads)

add_executable(gltensor_cli main.cc ${json_sources})
gltensor_target_defaults(gltensor_cli)
gltensor_use_internals(gltensor_cli)
set_target_properties(gltensor_cli PROPERTIES OUTPUT_NAME gltensor RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(gltensor_cli PRIVATE GLTENSOR_VERSION="${PROJECT_VERSION}")
target_include_directories(gltensor_cli SYSTEM PRIVATE ${GLTENSOR_CLI11_INCLUDE_DIR} ${GLTENSOR_JSON_INCLUDE_DIR})
target_link_libraries(gltensor_cli PRIVATE gltensor_commands)
