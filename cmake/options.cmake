# Compiler options that every one of Mote's own targets takes.
function(mote_options target)
  if(MSVC)
    set(options /W4 /wd4100 /utf-8 /fp:precise $<$<BOOL:${MOTE_STRICT}>:/WX>)
  else()
    # Without contraction every instruction set gives the same bits. Operations share one signature, and GLSL has
    # no way to mark a parameter as unused.
    set(options -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wno-unused-parameter -Wno-missing-field-initializers
        -ffp-contract=off -fno-math-errno $<$<BOOL:${MOTE_STRICT}>:-Werror>)
    # GCC 12 sees overlaps in std::string's own code.
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
      list(APPEND options -Wno-restrict)
    endif()
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:${options}>")
endfunction()
