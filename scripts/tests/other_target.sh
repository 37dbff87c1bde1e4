#!/usr/bin/env bash
# libgocond and condlab-stress build without a warning with the compiler $1. If $2 is `run`, they
# also pass the stress there.
compiler=$1 action=$2
# shellcheck source=scripts/tests/lib.sh
source "$(dirname "$0")/lib.sh"

command -v "$compiler" >/dev/null || skip "no $compiler (see scripts/setup --help)"
expect 0 env -u CFLAGS -u LDFLAGS cmake -S "$root" -B build -DCMAKE_C_COMPILER="$compiler" \
    -DCONDLAB_WERROR=ON -DCONDLAB_{BENCH,REPORT,PEERS,PRELOAD,TESTS}=OFF
expect 0 cmake --build build --parallel 2 --target gocond condlab-stress

if [[ $action == run ]]; then
    expect 0 build/bin/condlab-stress random --impl ticket,chan,pthread --time 0.5
    has out "not found"
fi
