foreach(example close counter flag pool)
  add_executable(example-${example} ${example}.c)
  target_link_libraries(example-${example} PRIVATE gocond::gocond)
endforeach()

condlab_script_test(examples tests/examples.sh ${CMAKE_CURRENT_BINARY_DIR})
