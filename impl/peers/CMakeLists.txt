# Other people's condvars, each a plugin, and the Go reference. One whose package is missing is
# left out. So are all of them under a sanitizer, which cannot see into their libraries.
if(CONDLAB_SANITIZE)
  return()
endif()

add_custom_target(condlab-peers ALL)
file(MAKE_DIRECTORY ${CONDLAB_PLUGIN_DIR})

function(leave_out name packages)
  message(STATUS "Leaving out ${name}: it needs ${packages}")
  file(REMOVE ${CONDLAB_PLUGIN_DIR}/${name})
endfunction()

function(add_peer name source version)
  add_library(peer-${name} MODULE ${source})
  target_include_directories(peer-${name} PRIVATE ..)
  target_compile_options(peer-${name} PRIVATE -O2 -fno-plt)
  target_compile_definitions(peer-${name} PRIVATE NDEBUG PEER_VERSION="${version}")
  target_link_libraries(peer-${name} PRIVATE ${ARGN})
  set_target_properties(peer-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${CONDLAB_PLUGIN_DIR}
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS peer-${name} DESTINATION ${CONDLAB_PLUGIN_INSTALL_DIR})
  add_dependencies(condlab-peers peer-${name})
endfunction()

# Sets `out` to what the tool prints, or to nothing if it is missing or does not run.
function(ask_version out tool argument)
  execute_process(COMMAND ${tool} ${argument} OUTPUT_VARIABLE answer ERROR_QUIET
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${out} "${answer}" PARENT_SCOPE)
endfunction()

find_library(CONDLAB_NSYNC_LIBRARY nsync)
find_path(CONDLAB_NSYNC_INCLUDE nsync.h)
if(EXISTS "${CONDLAB_NSYNC_LIBRARY}" AND EXISTS "${CONDLAB_NSYNC_INCLUDE}/nsync.h")
  # The name of the library's file is the only place where nsync gives its version.
  file(REAL_PATH ${CONDLAB_NSYNC_LIBRARY} nsync_file)
  string(REGEX MATCH "[0-9][0-9.]*$" nsync_version ${nsync_file})
  add_peer(nsync nsync.c "${nsync_version}" ${CONDLAB_NSYNC_LIBRARY})
  target_include_directories(peer-nsync SYSTEM PRIVATE ${CONDLAB_NSYNC_INCLUDE})
else()
  leave_out(nsync.so libnsync-dev)
endif()

include(CheckLanguage)
check_language(CXX)
if(CMAKE_CXX_COMPILER)
  enable_language(CXX)
  set(CMAKE_CXX_EXTENSIONS OFF)
  find_package(absl CONFIG QUIET)
endif()
if(absl_FOUND)
  add_peer(abseil abseil.cc "${absl_VERSION}" absl::synchronization absl::time)
else()
  leave_out(abseil.so "a C++ compiler and libabsl-dev")
endif()

add_subdirectory(rust)
add_subdirectory(go)
