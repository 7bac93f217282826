# The project as its users meet it: the archive, the packages and the examples.
set(archives $<TARGET_FILE:gltensor>)
if(GLTENSOR_BUILD_ONNX)
  list(APPEND archives $<TARGET_FILE:gltensor_onnx>)
endif()
add_test(NAME project.exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh ${archives})
foreach(way installed subproject)
  add_test(NAME project.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${way} ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
endforeach()

function(expect_output name pattern)
  add_test(NAME project.${name} COMMAND ${ARGN})
  set_tests_properties(project.${name} PROPERTIES PASS_REGULAR_EXPRESSION ${pattern})
endfunction()

if(GLTENSOR_GLAD)
  # Another version, other extensions, and EGL's functions in globals.
  set(other_glad ${CMAKE_CURRENT_BINARY_DIR}/glad)
  add_custom_command(
    OUTPUT ${other_glad}/src/gles2.c ${other_glad}/src/egl.c
    COMMAND ${GLTENSOR_GLAD} --quiet --reproducible --api gles2=3.0 --extensions GL_KHR_debug --out-path ${other_glad} c --mx
    COMMAND ${GLTENSOR_GLAD} --quiet --reproducible --api egl=1.4 --extensions EGL_KHR_image --out-path ${other_glad} c --loader
    VERBATIM)
  set_source_files_properties(${other_glad}/src/gles2.c ${other_glad}/src/egl.c PROPERTIES LANGUAGE CXX)
  add_custom_target(other_glad DEPENDS ${other_glad}/src/gles2.c)
  add_library(beside_glad SHARED beside_glad.cc ${other_glad}/src/gles2.c ${other_glad}/src/egl.c)
  add_dependencies(beside_glad other_glad)
  set_target_properties(beside_glad PROPERTIES UNITY_BUILD OFF)
  target_include_directories(beside_glad SYSTEM PRIVATE ${other_glad}/include)
  target_compile_definitions(beside_glad PRIVATE EGL_NO_X11)
  target_link_libraries(beside_glad PRIVATE gltensor::gltensor)
  file(GENERATE OUTPUT empty.cc CONTENT "")
  add_executable(beside_glad_main ${CMAKE_CURRENT_BINARY_DIR}/empty.cc)
  target_link_libraries(beside_glad_main PRIVATE beside_glad)
  expect_output(beside_glad "read by the host's GLAD: 51" beside_glad_main)
endif()

if(NOT GLTENSOR_BUILD_EXAMPLES)
  return()
endif()

expect_output(first_filter "red: 0.625\nbyte: 64\n" first_filter)
expect_output(tensors "scores: 0.63 0.63\n" tensors)
expect_output(image_pipeline "passes: 1, grey: 128\n" image_pipeline)
expect_output(custom_operator "slopes: 0.5 0.5\n" custom_operator)
expect_output(tables_and_buffers "inverted: 204 204\ngraded: 0.1\nsquares: 140\n" tables_and_buffers)
if(GLTENSOR_BUILD_ONNX)
  expect_output(model "first: 0.25, largest: 0.25" model ${CMAKE_CURRENT_SOURCE_DIR}/square.onnx)
endif()
expect_output(worker "brightness: 0.8\n" worker)
if(TARGET gltensor_window)
  expect_output(window "ms a frame" gltensor_window ${CMAKE_CURRENT_SOURCE_DIR}/mask.onnx
                ${PROJECT_SOURCE_DIR}/tests/cli/photos/plain.png 3)
  set_tests_properties(project.window PROPERTIES ENVIRONMENT SDL_VIDEODRIVER=offscreen)
endif()
expect_output(demo "wrote .*demo.png" gltensor_demo ${PROJECT_BINARY_DIR}/scene.png ${PROJECT_BINARY_DIR}/demo.png)
add_test(NAME project.demo_scene COMMAND gltensor_demo "" ${PROJECT_BINARY_DIR}/scene.png)
set_tests_properties(project.demo_scene PROPERTIES FIXTURES_SETUP scene)
set_tests_properties(project.demo PROPERTIES FIXTURES_REQUIRED scene)

# With no driver to be found, the error says what was tried and what to install.
expect_output(no_driver "Tried:.*device platform.*surfaceless platform.*GBM.*apt install" first_filter)
set_tests_properties(project.no_driver PROPERTIES ENVIRONMENT __EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent.json)
