add_subdirectory(support)

add_library(condlab-impl STATIC registry.c plugin.c pthread.c)
target_link_libraries(condlab-impl PUBLIC condlab-support ${CMAKE_DL_LIBS})
install(FILES condlab.h TYPE INCLUDE)

if(CONDLAB_PEERS)
  add_subdirectory(peers)
endif()
