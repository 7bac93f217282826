# The project as its users meet it: the archive, the packages and the examples.
set(archives $<TARGET_FILE:gltensor>)
if(GLTENSOR_BUILD_ONNX)
  list(APPEND archives $<TARGET_FILE:gltensor_onnx>)
endif()
add_test(NAME project.exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh ${archives})
foreach(way installed subproject)
  add_test(NAME project.${way} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/consume.sh ${way} ${PROJECT_BINARY_DIR} ${CMAKE_CXX_COMPILER})
endforeach()

if(NOT GLTENSOR_BUILD_EXAMPLES)
  return()
endif()

function(expect_output name pattern)
  add_test(NAME project.${name} COMMAND ${ARGN})
  set_tests_properties(project.${name} PROPERTIES PASS_REGULAR_EXPRESSION ${pattern})
endfunction()

expect_output(first_filter "red: 0.625\nbyte: 64\n" first_filter)
expect_output(tensors "scores: 0.63 0.63\n" tensors)
expect_output(image_pipeline "passes: 1, grey: 128\n" image_pipeline)
expect_output(custom_operator "slopes: 0.5 0.5\n" custom_operator)
if(GLTENSOR_BUILD_ONNX)
  expect_output(model "first: 0.25, largest: 0.25" model ${CMAKE_CURRENT_SOURCE_DIR}/square.onnx)
endif()
expect_output(demo "wrote .*demo.png" gltensor_demo ${PROJECT_BINARY_DIR}/scene.png ${PROJECT_BINARY_DIR}/demo.png)
add_test(NAME project.demo_scene COMMAND gltensor_demo "" ${PROJECT_BINARY_DIR}/scene.png)
set_tests_properties(project.demo_scene PROPERTIES FIXTURES_SETUP scene)
set_tests_properties(project.demo PROPERTIES FIXTURES_REQUIRED scene)

# With no driver to be found, the error says what was tried and what to install.
expect_output(no_driver "Tried:.*device platform.*surfaceless platform.*GBM.*apt install" first_filter)
set_tests_properties(project.no_driver PROPERTIES ENVIRONMENT __EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent.json)
