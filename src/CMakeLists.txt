include(${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake)
gltensor_embed_shaders()
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cc gl/*.cc graph/*.cc kernels/*.cc runtime/*.cc)
add_library(gltensor STATIC ${sources})
add_library(gltensor::gltensor ALIAS gltensor)
gltensor_target_defaults(gltensor)
gltensor_use_internals(gltensor)
gltensor_public_headers(gltensor *.h core/*.h gl/*.h runtime/*.h)
target_link_libraries(gltensor PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# Each sets a macro that must be seen before any other inclusion of its library.
set_source_files_properties(core/format.cc gl/glad_loader.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(GLTENSOR_BUILD_ONNX)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS onnx/*.cc)
  add_library(gltensor_onnx STATIC ${sources})
  add_library(gltensor::onnx ALIAS gltensor_onnx)
  gltensor_target_defaults(gltensor_onnx)
  gltensor_use_internals(gltensor_onnx)
  gltensor_public_headers(gltensor_onnx onnx/*.h)
  set_target_properties(gltensor_onnx PROPERTIES EXPORT_NAME onnx)
  target_include_directories(gltensor_onnx SYSTEM PRIVATE ${GLTENSOR_PROTOZERO_INCLUDE_DIR})
  target_link_libraries(gltensor_onnx PUBLIC gltensor::gltensor)
  # A parent project builds it only if it links it.
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT GLTENSOR_INSTALL)
    set_target_properties(gltensor_onnx PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endif()

if(GLTENSOR_BUILD_CLI OR GLTENSOR_BUILD_EXAMPLES)
  add_subdirectory(cli)
endif()
