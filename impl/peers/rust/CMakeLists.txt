# Cargo writes beside its manifest, so each plugin's manifest is made in the build tree. It works
# offline, on the crates that the distribution packages.
set(CONDLAB_CRATES /usr/share/cargo/registry CACHE PATH "Folder of packaged Rust crates")
find_program(CONDLAB_CARGO cargo)
cmake_path(REPLACE_FILENAME CONDLAB_CARGO rustc OUTPUT_VARIABLE rustc)
ask_version(rustc_version "${rustc}" --version)

function(add_rust_peer name crate version dependencies)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(plugin ${CONDLAB_PLUGIN_DIR}/${name}.so)
  configure_file(Cargo.toml.in ${folder}/Cargo.toml @ONLY)
  configure_file(config.toml.in ${folder}/home/config.toml @ONLY)
  add_custom_command(OUTPUT ${plugin}
    COMMAND ${CMAKE_COMMAND} -E rm -f Cargo.lock
    COMMAND ${CMAKE_COMMAND} -E env --unset=CARGO_BUILD_TARGET --unset=MAKEFLAGS
            CARGO_HOME=${folder}/home RUSTC=${rustc} "PEER_VERSION=${version}"
            ${CONDLAB_CARGO} build --release --offline --quiet --target-dir target
    COMMAND ${CMAKE_COMMAND} -E copy target/release/lib${crate}.so ${plugin}
    DEPENDS ${crate}.rs plugin.rs ${folder}/Cargo.toml
    WORKING_DIRECTORY ${folder} COMMENT "Building ${name}.so with cargo" VERBATIM)
  add_custom_target(peer-${name} DEPENDS ${plugin})
  add_dependencies(condlab-peers peer-${name})
  install(FILES ${plugin} DESTINATION ${CONDLAB_PLUGIN_INSTALL_DIR})
endfunction()

if(CONDLAB_CARGO AND rustc_version)
  add_rust_peer(rust-std peer_std "std::sync::Condvar, ${rustc_version}" "")
else()
  leave_out(rust-std.so cargo)
endif()

file(GLOB parking_lot ${CONDLAB_CRATES}/parking_lot-0.12.*)
if(CONDLAB_CARGO AND rustc_version AND parking_lot MATCHES "-([0-9.]+)$")
  add_rust_peer(parking_lot peer_parking_lot "parking_lot ${CMAKE_MATCH_1}, ${rustc_version}"
                "parking_lot = \"=${CMAKE_MATCH_1}\"")
else()
  leave_out(parking_lot.so "cargo and librust-parking-lot-dev")
endif()
