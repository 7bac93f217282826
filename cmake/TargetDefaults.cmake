# The settings that all of gltensor's targets share. None of them changes a parent project's own code.
function(gltensor_target_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  if(NOT EMSCRIPTEN)
    set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wpedantic -Wnon-virtual-dtor -Wimplicit-fallthrough
                                             $<$<BOOL:${GLTENSOR_WARNINGS_AS_ERRORS}>:-Werror>)
    # Or else GCC inlines none of a position-independent library's own functions.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
  endif()
endfunction()

# usage: gltensor_small_footprint(TARGET RELEASE_FLAG...)
# Lets a linker drop what a program does not use, and keeps a library's symbols out of a plugin's exports.
function(gltensor_small_footprint target)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-ffunction-sections -fdata-sections>)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL STATIC_LIBRARY AND CMAKE_EXECUTABLE_FORMAT STREQUAL ELF AND NOT EMSCRIPTEN)
    # The standard library's templates stay visible whatever the preset is.
    target_link_options(${target} INTERFACE LINKER:--exclude-libs,lib${target}.a)
  endif()
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT CMAKE_CXX_FLAGS_RELEASE MATCHES "-O[0sz]")
    target_compile_options(${target} PRIVATE "$<$<CONFIG:Release>:${ARGN}>")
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
  target_compile_definitions(${target} PRIVATE EGL_NO_X11 _FILE_OFFSET_BITS=64)
  add_dependencies(${target} gltensor_glad)
endfunction()
