condlab_test(bench-stats SOURCES stats.c LIBRARIES condlab-bench-core)
condlab_test(bench-machine SOURCES machine.c LIBRARIES condlab-bench-core)
condlab_test(bench-shim SOURCES shim.c LIBRARIES condlab-shim)

set(specimens ${CMAKE_CURRENT_BINARY_DIR}/specimens)
foreach(name fifo lifo limited no-mutex deaf crash early slow restless noisy)
  add_library(specimen-${name} MODULE specimen.c)
  string(MAKE_C_IDENTIFIER ${name} trait)
  string(TOUPPER ${trait} trait)
  target_compile_definitions(specimen-${name} PRIVATE TRAIT=${trait} NAME="${name}")
  target_include_directories(specimen-${name} PRIVATE ${PROJECT_SOURCE_DIR}/impl)
  set_target_properties(specimen-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${specimens})
endforeach()

foreach(name usage results figures failures environments)
  condlab_script_test(bench-${name} ${name}.sh ${specimens})
endforeach()
