# Makes the build compile each header alone, so that none relies on what its includers happen to include first.
foreach(library ${libraries})
  set_target_properties(${library} PROPERTIES VERIFY_INTERFACE_HEADER_SETS ON)
endforeach()

file(GLOB_RECURSE headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src/*.h
     ${PROJECT_SOURCE_DIR}/tests/*.h ${PROJECT_SOURCE_DIR}/examples/*.h ${PROJECT_SOURCE_DIR}/bench/*.h)
set(units)
foreach(header ${headers})
  # The plain build has shown it for a header that a file of the library or the command includes first.
  string(REGEX REPLACE "\\.h$" .cc source ${PROJECT_SOURCE_DIR}/${header})
  if(header MATCHES "^src/(.*)" AND EXISTS ${source})
    set(own_include "#include \"${CMAKE_MATCH_1}\"")
    file(STRINGS ${source} first_include REGEX "^#include" LIMIT_COUNT 1)
    if(first_include STREQUAL own_include)
      continue()
    endif()
  endif()
  # Not .cc, which clang-tidy would check a second time.
  list(APPEND units ${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp)
  file(CONFIGURE OUTPUT headers/${header}.cpp CONTENT "#include \"${PROJECT_SOURCE_DIR}/${header}\"\n")
endforeach()

add_library(gltensor_headers OBJECT ${units})
gltensor_test_defaults(gltensor_headers)
set_target_properties(gltensor_headers PROPERTIES UNITY_BUILD OFF)
target_compile_definitions(gltensor_headers PRIVATE GLTENSOR_COMMAND="")
target_include_directories(gltensor_headers SYSTEM PRIVATE ${GLTENSOR_PROTOZERO_INCLUDE_DIR})
add_dependencies(gltensor_headers all_verify_interface_header_sets)
