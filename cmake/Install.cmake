include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/gltensor)
install(TARGETS gltensor EXPORT gltensorTargets FILE_SET HEADERS)
set(packages gltensor)
if(TARGET gltensor_model)
  install(TARGETS gltensor_model EXPORT gltensorTargets FILE_SET HEADERS)
  install(TARGETS gltensor_c EXPORT gltensorTargets FILE_SET HEADERS)
  list(APPEND packages gltensor-model gltensor-c)
endif()
if(TARGET gltensor_c_shared)
  install(TARGETS gltensor_c_shared EXPORT gltensorTargets FILE_SET HEADERS)
endif()
if(GLTENSOR_BUILD_ONNX)
  install(TARGETS gltensor_onnx EXPORT gltensorTargets)
  install(FILES $<TARGET_FILE:gltensor_model> TYPE LIB
          RENAME ${CMAKE_STATIC_LIBRARY_PREFIX}gltensor_onnx${CMAKE_STATIC_LIBRARY_SUFFIX})
  list(APPEND packages gltensor-onnx)
endif()
if(GLTENSOR_BUILD_CLI)
  install(TARGETS gltensor_cli)
endif()
install(FILES LICENSE TYPE DOC)
install(EXPORT gltensorTargets NAMESPACE gltensor:: DESTINATION ${package_dir})

configure_package_config_file(cmake/gltensorConfig.cmake.in gltensorConfig.cmake INSTALL_DESTINATION ${package_dir})
# A later release keeps every program working, so any newer version will do.
write_basic_package_version_file(gltensorConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/gltensorConfig.cmake ${PROJECT_BINARY_DIR}/gltensorConfigVersion.cmake
        DESTINATION ${package_dir})

# Relative to the .pc file, so that an install can be moved or given its prefix late.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE pc_include_dir)
list(TRANSFORM CMAKE_DL_LIBS PREPEND -l OUTPUT_VARIABLE pc_dl)
foreach(package ${packages})
  configure_file(cmake/${package}.pc.in ${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${package}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endforeach()
