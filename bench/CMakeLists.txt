enable_language(CXX)
set(CMAKE_CXX_EXTENSIONS OFF)
find_package(benchmark 1.7 REQUIRED)

add_library(condlab-shim STATIC shim/shim.cc)
target_include_directories(condlab-shim PUBLIC .)
target_link_libraries(condlab-shim PRIVATE benchmark::benchmark)

file(GLOB workloads CONFIGURE_DEPENDS workloads/*.c)
add_library(condlab-bench-core STATIC
  console.c env.c isolate.c keys.c machine.c options.c plan.c references.c spec.c stats.c
  subjects.c suites.c trial.c work.c ${workloads})
target_include_directories(condlab-bench-core PUBLIC .)
target_link_libraries(condlab-bench-core PUBLIC condlab-impl)
target_compile_definitions(condlab-bench-core PRIVATE
  CONDLAB_COMPILER="${CMAKE_C_COMPILER_ID} ${CMAKE_C_COMPILER_VERSION}")

condlab_program(condlab-bench main.c)
target_link_libraries(condlab-bench PRIVATE condlab-bench-core condlab-shim)
set_target_properties(condlab-bench PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

if(CONDLAB_TESTS)
  add_subdirectory(tests)
endif()
