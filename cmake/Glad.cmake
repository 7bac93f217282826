# Generates the GL loader and the EGL types, or takes them from GLTENSOR_GLAD_DIR. Sets gltensor_glad to the folder.
set(GLTENSOR_GLAD_DIR "" CACHE PATH "A folder that GLAD 2 has generated, to use instead of running glad")

set(gltensor_glad_extensions
    GL_EXT_disjoint_timer_query
    GL_EXT_texture_border_clamp
    GL_KHR_robustness
    GL_OES_EGL_image
    GL_OES_EGL_image_external
    EGL_EXT_create_context_robustness
    EGL_EXT_device_base
    EGL_EXT_device_drm
    EGL_EXT_device_query_name
    EGL_EXT_platform_base
    EGL_EXT_platform_device
    EGL_KHR_platform_gbm
    EGL_MESA_platform_surfaceless)
list(JOIN gltensor_glad_extensions "," gltensor_glad_extensions)
set(gltensor_glad_arguments --quiet --reproducible --api gles2=3.1,egl=1.5 --extensions ${gltensor_glad_extensions})
list(JOIN gltensor_glad_arguments " " gltensor_glad_command)
set(gltensor_glad_command "glad ${gltensor_glad_command} --out-path FOLDER c --mx")

if(GLTENSOR_GLAD_DIR)
  set(gltensor_glad ${GLTENSOR_GLAD_DIR})
  if(NOT EXISTS ${gltensor_glad}/src/gles2.c OR NOT EXISTS ${gltensor_glad}/include/glad/egl.h)
    message(FATAL_ERROR "GLTENSOR_GLAD_DIR (${gltensor_glad}) must be a folder made by:\n  ${gltensor_glad_command}")
  endif()
  add_custom_target(gltensor_glad)
  return()
endif()

find_program(GLTENSOR_GLAD glad DOC "GLAD 2's generator")
set(gltensor_generator ${GLTENSOR_GLAD})
if(NOT GLTENSOR_GLAD)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  foreach(name glad jinja markupsafe)
    gltensor_fetch(${name} gltensor_${name}_source)
  endforeach()
  set(gltensor_generator ${CMAKE_COMMAND} -E env
      PYTHONPATH=${gltensor_glad_source}:${gltensor_jinja_source}/src:${gltensor_markupsafe_source}/src
      ${Python3_EXECUTABLE} -B -m glad)
endif()
set(gltensor_glad ${PROJECT_BINARY_DIR}/glad)
set(gltensor_glad_files ${gltensor_glad}/src/gles2.c ${gltensor_glad}/include/glad/gles2.h
                        ${gltensor_glad}/include/glad/egl.h)
add_custom_command(
  OUTPUT ${gltensor_glad_files}
  COMMAND ${gltensor_generator} ${gltensor_glad_arguments} --out-path ${gltensor_glad} c --mx
  DEPENDS ${CMAKE_CURRENT_LIST_FILE}
  COMMENT "Generating the GL loader"
  VERBATIM)
add_custom_target(gltensor_glad DEPENDS ${gltensor_glad_files})
