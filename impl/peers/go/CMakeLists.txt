find_program(CONDLAB_GO go)
ask_version(go_version "${CONDLAB_GO}" version)
if(NOT go_version)
  leave_out(go-reference golang-go)
  return()
endif()

set(program ${CONDLAB_PLUGIN_DIR}/go-reference)
add_custom_command(OUTPUT ${program}
  COMMAND ${CMAKE_COMMAND} -E env GOCACHE=${CMAKE_CURRENT_BINARY_DIR}/cache GO111MODULE=off
          GOFLAGS= GOTOOLCHAIN=local
          ${CONDLAB_GO} build -o ${program} ${CMAKE_CURRENT_SOURCE_DIR}/reference.go
  COMMAND ${CMAKE_COMMAND} -E touch ${program}
  DEPENDS reference.go COMMENT "Building go-reference with go" VERBATIM)
add_custom_target(peer-go DEPENDS ${program})
add_dependencies(condlab-peers peer-go)
install(PROGRAMS ${program} DESTINATION ${CONDLAB_PLUGIN_INSTALL_DIR})
