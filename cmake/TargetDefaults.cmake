# The settings that all of gltensor's targets share. None of them reaches a parent project.
function(gltensor_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF POSITION_INDEPENDENT_CODE ON)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wnon-virtual-dtor -Wimplicit-fallthrough
                                             $<$<BOOL:${GLTENSOR_WARNINGS_AS_ERRORS}>:-Werror>)
    # Or else GCC inlines none of a position-independent library's own functions.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  endif()
endfunction()

# Gives a library the headers in include/gltensor that match some patterns.
function(gltensor_public_headers target)
  list(TRANSFORM ARGN PREPEND ${gltensor_SOURCE_DIR}/include/gltensor/)
  file(GLOB headers CONFIGURE_DEPENDS ${ARGN})
  target_sources(${target} PUBLIC FILE_SET HEADERS BASE_DIRS ${gltensor_SOURCE_DIR}/include FILES ${headers})
  # For a consumer whose CMake knows no file sets.
  target_include_directories(${target} INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endfunction()

# Lets a target include the library's private headers.
function(gltensor_use_internals target)
  target_include_directories(${target} PRIVATE ${gltensor_SOURCE_DIR}/src ${gltensor_BINARY_DIR}/generated)
  target_include_directories(${target} SYSTEM PRIVATE ${gltensor_glad}/include ${gltensor_glad}/src
                                                      ${GLTENSOR_FMT_INCLUDE_DIR})
  target_compile_definitions(${target} PRIVATE EGL_NO_X11)
  add_dependencies(${target} gltensor_glad)
endfunction()
