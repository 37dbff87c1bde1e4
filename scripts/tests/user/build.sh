# shellcheck shell=bash
# Sourced after lib.sh.

# build_user_project CMAKE_OPTION...: builds the project in this folder, and runs its programs.
# shellcheck disable=SC2154 # lib.sh sets root
build_user_project() {
    expect 0 cmake -S "$root/scripts/tests/user" -B user "$@"
    expect 0 cmake --build user --parallel 2
    for program in from-c from-cxx from-static; do
        expect 0 "user/$program"
        has out "seen 600"
    done
}
