# The project as its users meet it: the headers, the archives and the examples. as_users_build.sh has the packages.
set(libraries gltensor)
if(TARGET gltensor_model)
  list(APPEND libraries gltensor_model)
endif()
list(TRANSFORM libraries REPLACE ".+" "$<TARGET_FILE:\\0>" OUTPUT_VARIABLE archives)
add_test(NAME project.exports COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/exports.sh ${archives})

# The headers of every part need the packages of every part.
if(tests_models AND GLTENSOR_BUILD_BENCHMARKS)
  include(Headers.cmake)
endif()

function(expect name status pattern program)
  add_test(NAME project.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/expect.sh ${status} ${pattern}
                                        $<TARGET_FILE:${program}> ${ARGN})
endfunction()

# The one is the list that `Plan::run` returns.
add_executable(allocations allocations.cc)
gltensor_target_defaults(allocations)
target_link_libraries(allocations PRIVATE gltensor::gltensor)
expect(allocations 0 "allocations: 1$" allocations)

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
  expect(beside_glad 0 "read by the host's GLAD: 51" beside_glad_main)
endif()

if(NOT GLTENSOR_BUILD_EXAMPLES)
  return()
endif()

expect(first_filter 0 "red: 0.625\nbyte: 64$" first_filter)
expect(tensors 0 "scores: 0.63 0.63$" tensors)
expect(image_pipeline 0 "passes: 1, grey: 128$" image_pipeline)
expect(custom_operator 0 "slopes: 0.5 0.5$" custom_operator)
expect(tables_and_buffers 0 "inverted: 204 204\ngraded: 0.1\nsquares: 140$" tables_and_buffers)
expect(worker 0 "brightness: 0.8$" worker)
expect(gallery 0 "picture: +384x191\n.*wrote .*gallery.png$" gltensor_gallery ${samples}/page.png gallery.png)
add_test(NAME project.gallery_scene COMMAND gltensor_gallery "" scene.png)
set_tests_properties(project.gallery PROPERTIES FIXTURES_REQUIRED samples)

# With no driver to be found, the error says what was tried and what to install.
expect(no_driver 1 "Tried:.*device platform.*surfaceless platform.*GBM.*apt install" first_filter)
set_tests_properties(project.no_driver PROPERTIES ENVIRONMENT __EGL_VENDOR_LIBRARY_FILENAMES=/nonexistent.json)

if(NOT GLTENSOR_BUILD_ONNX)
  return()
endif()

expect(model 0 "first: 0.25, largest: 0.25$" model ${CMAKE_CURRENT_SOURCE_DIR}/square.onnx)
if(tests_models)
  add_test(NAME project.compile COMMAND gltensor_cli compile ${CMAKE_CURRENT_SOURCE_DIR}/square.onnx -o square.gltplan)
  expect(saved_plan 0 "first: 0.25$" saved_plan square.gltplan)
  set_tests_properties(project.compile PROPERTIES FIXTURES_SETUP saved_plan)
  set_tests_properties(project.saved_plan PROPERTIES FIXTURES_REQUIRED saved_plan)

  add_library(plugin MODULE plugin.cc)
  gltensor_target_defaults(plugin)
  set_target_properties(plugin PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(plugin PRIVATE gltensor::model)
  add_test(NAME project.footprint COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/footprint.sh $<TARGET_FILE:plugin>
                                          $<TARGET_FILE:first_filter> $<TARGET_FILE:saved_plan>)
  # Users have saved plans, and may read them with this schema.
  add_test(NAME project.schema COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/schema.sh square.gltplan)
  set_tests_properties(project.schema PROPERTIES FIXTURES_REQUIRED saved_plan)
endif()
# ONNX Runtime gives 131.4 for that colour.
expect(host_app 0 "mask: 131$" host_app ${CMAKE_CURRENT_SOURCE_DIR}/mask.onnx)
if(TARGET c_app)
  expect(c_app 0 "mask: 131$" c_app ${CMAKE_CURRENT_SOURCE_DIR}/mask.onnx)
endif()
add_test(NAME project.c_symbols COMMAND ${PROJECT_SOURCE_DIR}/tests/c/symbols.sh $<TARGET_FILE:gltensor_c_shared>)

# The page has a title, five lines and a line of code.
expect(text 0 "text boxes +7, drawn in text.png$" gltensor_text ${samples}/ppocr-det.onnx ${samples}/page.png text.png)
set_tests_properties(project.text PROPERTIES FIXTURES_REQUIRED samples)

if(GLTENSOR_BUILD_TFLITE)
  # TensorFlow Lite's mask of this photo has a mean of 0.5404.
  expect(demo 0 "a frame +[0-9.]+ ms.*person +54% .*in demo.png$" gltensor_demo ${samples}/selfie.tflite
         ${samples}/astronaut.png demo.png)
  set_tests_properties(project.demo PROPERTIES FIXTURES_REQUIRED samples)
endif()
if(GLTENSOR_BUILD_TFLITE AND TARGET background_blur)
  set(steady "2 frames had 0 compiles, 0 new GL objects and")
  expect(background_blur 0 "${steady} 0 readbacks\nthe person fills 3[2-4]% " background_blur ${samples}/selfie.tflite
         ${samples}/astronaut.png background_blur.png 3)
  expect(face_landmarks 0 "${steady} 2 readbacks\n1 face.s.\na nose at 5[34][0-9], 3[34][0-9]\n" face_landmarks
         ${samples}/face-detector.tflite ${samples}/face-landmarks.tflite ${samples}/astronaut.png face_landmarks.png 3)
  expect(detect_objects 0 "${steady} 2 readbacks\nCoffee cup, 5[0-9]%, around 4[56][0-9], 2[56][0-9]\n" detect_objects
         ${samples}/objects.tflite ${samples}/objects.txt ${samples}/coffee.png detect_objects.png 3)
  set_tests_properties(project.background_blur project.face_landmarks project.detect_objects
                       PROPERTIES FIXTURES_REQUIRED samples)
  if(TARGET gltensor_window)
    expect(window 0 "[0-9] ms a frame on " gltensor_window ${samples}/selfie.tflite ${samples}/astronaut.png 3)
    set_tests_properties(project.window PROPERTIES ENVIRONMENT SDL_VIDEODRIVER=offscreen FIXTURES_REQUIRED samples)
  endif()
endif()
expect(demo_of_no_photo 1 "^demo: .*square.onnx: it is not a PNG or JPEG$" gltensor_demo model.onnx
       ${CMAKE_CURRENT_SOURCE_DIR}/square.onnx demo.png)
