include(${PROJECT_SOURCE_DIR}/cmake/EmbedShaders.cmake)
gltensor_embed_shaders()
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS core/*.cc gl/*.cc graph/*.cc kernels/*.cc runtime/*.cc)
add_library(gltensor STATIC ${sources})
add_library(gltensor::gltensor ALIAS gltensor)
gltensor_target_defaults(gltensor)
gltensor_use_internals(gltensor)
target_include_directories(gltensor PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(gltensor PRIVATE Threads::Threads ${CMAKE_DL_LIBS})

# Each sets a macro that must be seen before any other inclusion of its library.
set_source_files_properties(core/format.cc gl/glad_loader.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
