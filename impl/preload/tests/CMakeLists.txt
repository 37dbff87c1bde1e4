enable_language(CXX)

condlab_test(preload-posix SOURCES posix_test.c LIBRARIES test-harness ${CMAKE_DL_LIBS})
add_test(NAME preload-conformance COMMAND test-conformance pthread)
set_tests_properties(preload-posix preload-conformance PROPERTIES
                     ENVIRONMENT "LD_LIBRARY_PATH=${CONDLAB_PLUGIN_DIR};LD_PRELOAD=libgocond-preload.so")

add_executable(std-condvar std_condvar.cc)
target_link_libraries(std-condvar PRIVATE Threads::Threads)
condlab_script_test(exec exec.sh $<TARGET_FILE:std-condvar> ${CMAKE_C_COMPILER})
