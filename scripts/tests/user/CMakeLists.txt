# A user's project. It fetches libgocond if GOCOND_URL is set, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.21...3.31)
project(user C CXX)

if(GOCOND_URL)
  include(FetchContent)
  FetchContent_Declare(condlab GIT_REPOSITORY ${GOCOND_URL} GIT_TAG main)
  FetchContent_MakeAvailable(condlab)
else()
  find_package(gocond 0.1 REQUIRED)
endif()

configure_file(handover.c handover.cc COPYONLY)
add_executable(from-c handover.c)
add_executable(from-cxx ${PROJECT_BINARY_DIR}/handover.cc)
add_executable(from-static handover.c)
target_link_libraries(from-c gocond::gocond)
target_link_libraries(from-cxx gocond::gocond)
target_link_libraries(from-static gocond::static)
