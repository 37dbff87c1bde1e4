include(${CMAKE_CURRENT_LIST_DIR}/gocond-targets.cmake)
