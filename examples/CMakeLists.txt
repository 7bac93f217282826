function(gltensor_add_example name library)
  add_executable(${name} ${ARGN})
  gltensor_target_defaults(${name})
  target_link_libraries(${name} PRIVATE ${library})
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    target_link_options(${name} PRIVATE LINKER:--gc-sections)
  endif()
endfunction()

foreach(example first_filter tensors image_pipeline custom_operator tables_and_buffers worker saved_plan)
  gltensor_add_example(${example} gltensor::gltensor ${example}.cc)
endforeach()

gltensor_add_example(gltensor_gallery gltensor_photos gallery/main.cc gallery/files.cc)
gltensor_use_internals(gltensor_gallery)

if(NOT TARGET gltensor_model)
  return()
endif()

foreach(example model host_app)
  gltensor_add_example(${example} gltensor::model ${example}.cc)
endforeach()

gltensor_add_example(gltensor_demo "gltensor::model;gltensor_photos" demo/main.cc demo/blur.cc)
gltensor_use_internals(gltensor_demo)
gltensor_add_example(gltensor_text "gltensor::model;gltensor_photos" text/main.cc text/text_boxes.cc)
gltensor_use_internals(gltensor_text)

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND AND NOT ANDROID)
  pkg_check_modules(window IMPORTED_TARGET sdl2 glesv2 stb)
endif()
if(window_FOUND)
  gltensor_add_example(gltensor_window "gltensor::model;PkgConfig::window" window/main.cc window/background_blur.cc
                       demo/blur.cc)
endif()
