condlab_test(stress-oracle SOURCES oracle_test.c LIBRARIES condlab-stress-core)
condlab_test(stress-script SOURCES script_test.c LIBRARIES condlab-stress-core)

set(broken ${PROJECT_BINARY_DIR}/broken)
condlab_script_test(stress-random random.sh ${broken})
if(CONDLAB_SANITIZE MATCHES thread)
  condlab_script_test(stress-tsan-fires tsan_fires.sh ${broken})
elseif(NOT CONDLAB_SANITIZE)
  condlab_script_test(stress-checks-fire checks_fire.sh ${broken})
  condlab_script_test(stress-explore explore.sh ${broken})
  condlab_script_test(stress-replay replay.sh ${broken} ${CMAKE_C_COMPILER})
  condlab_script_test(stress-usage usage.sh ${broken})
  condlab_script_test(stress-plugin plugin.sh ${CMAKE_C_COMPILER})
endif()

# The fuzzer is built on demand by tools/fuzz-parser. This keeps its source compiling.
add_library(stress-fuzz-parser OBJECT ../tools/fuzz_parser.c)
target_link_libraries(stress-fuzz-parser PRIVATE condlab-stress-core)
