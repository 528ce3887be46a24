# Finds libspng by its header and library, because it has no CMake package on Debian and no pkg-config file with MSVC.
if(NOT TARGET mote::spng)
  find_package(ZLIB REQUIRED)
  find_path(MOTE_SPNG_DIR spng.h REQUIRED)
  find_library(MOTE_SPNG NAMES spng spng_static REQUIRED)
  add_library(mote::spng INTERFACE IMPORTED)
  target_include_directories(mote::spng INTERFACE ${MOTE_SPNG_DIR})
  target_link_libraries(mote::spng INTERFACE ${MOTE_SPNG} ZLIB::ZLIB)
endif()
