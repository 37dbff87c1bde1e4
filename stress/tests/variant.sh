# shellcheck shell=bash
# For tests that edit the broken condvar. Source it after scripts/tests/lib.sh.

# build_variant COMPILER SOURCE FAULT PLUGIN
build_variant() {
    expect 0 "$1" -D_GNU_SOURCE -DFAULT="$3" -DNAME='"variant"' -shared -fPIC -O2 \
        -I"${root:?}/impl" "$2" -o "$4"
}
