add_library(gocond-preload MODULE interpose.c owned.c record.c wait.c)
target_include_directories(gocond-preload PRIVATE ..)
target_link_libraries(gocond-preload PRIVATE gocond::static ${CMAKE_DL_LIBS})
# Cancellation unwinds from any instruction of a sleep, which must not be inside the lazy binder.
target_compile_options(gocond-preload PRIVATE -fvisibility=hidden -fasynchronous-unwind-tables
                       -ftls-model=initial-exec)
target_link_options(gocond-preload PRIVATE LINKER:-z,now
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/preload.map)

add_executable(condlab-exec binary.c exec.c summary.c)
target_link_libraries(condlab-exec PRIVATE condlab-support)

set_target_properties(gocond-preload condlab-exec PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${CONDLAB_PLUGIN_DIR}
                      RUNTIME_OUTPUT_DIRECTORY ${CONDLAB_PLUGIN_DIR})
install(TARGETS gocond-preload condlab-exec DESTINATION ${CONDLAB_PLUGIN_INSTALL_DIR})

if(CONDLAB_TESTS)
  add_subdirectory(tests)
endif()
