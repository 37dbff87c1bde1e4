configure_file(condlab ${CONDLAB_BIN_DIR}/condlab COPYONLY)
install(PROGRAMS condlab DESTINATION bin)
