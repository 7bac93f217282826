# Included, it gives a function. As a script, it writes OUTPUT from the files that the file LIST names.
if(CMAKE_SCRIPT_MODE_FILE)
  file(STRINGS ${LIST} files ENCODING UTF-8)
  foreach(file IN LISTS files)
    file(SHA256 ${file} digest)
    string(APPEND digests ${digest})
  endforeach()
  string(MD5 digest ${digests})
  file(WRITE ${OUTPUT} "#include \"core/entry_bytes.h\"\n"
                       "std::string_view gltensor::generator_digest() { return \"${digest}\"; }\n")
  return()
endif()

# Gives a target `generator_digest()`, which changes with any source that has a say in a kernel's text.
function(gltensor_add_generator_digest target)
  set(patterns shaders/* src/core/* src/graph/* src/compiler/* src/gl/glsl/* src/gl/programs/*)
  list(TRANSFORM patterns PREPEND ${PROJECT_SOURCE_DIR}/)
  file(GLOB files CONFIGURE_DEPENDS LIST_DIRECTORIES false ${patterns})
  list(JOIN files "\n" lines)
  set(stem ${PROJECT_BINARY_DIR}/generated/generator_digest)
  file(CONFIGURE OUTPUT ${stem}.txt CONTENT "@lines@\n" @ONLY)
  add_custom_command(
    OUTPUT ${stem}.cc
    COMMAND ${CMAKE_COMMAND} -DLIST=${stem}.txt -DOUTPUT=${stem}.cc -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${files} ${stem}.txt
    VERBATIM)
  target_sources(${target} PRIVATE ${stem}.cc)
  set_source_files_properties(${stem}.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
