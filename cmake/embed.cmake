# mote_embed(target function files...) embeds files in a target. It adds a generated source that defines
# `std::span<const EmbeddedFile> function()`. The build generates that source by running this file in script mode.
if(CMAKE_SCRIPT_MODE_FILE)
  set(arrays "")
  set(entries "")
  set(index 0)
  foreach(path IN LISTS FILES)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    cmake_path(GET path FILENAME name)
    string(APPEND arrays "static const unsigned char file${index}[] = {${bytes}};\n")
    string(APPEND entries "{\"${name}\", {reinterpret_cast<const char*>(file${index}), sizeof file${index}}},\n")
    math(EXPR index "${index} + 1")
  endforeach()
  file(WRITE ${OUTPUT} "#include \"base/embedded.hpp\"\nnamespace mote {\n${arrays}"
       "std::span<const EmbeddedFile> ${FUNCTION}() {\nstatic const EmbeddedFile files[] = {\n${entries}};\n"
       "return files;\n}\n}\n")
  return()
endif()

function(mote_embed target function)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} "-DFILES=${ARGN}"
            -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
endfunction()
