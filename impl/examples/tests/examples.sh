#!/usr/bin/env bash
# Each example prints what its opening comment says. $1 is the folder of the built examples.
examples=$1
# shellcheck source=scripts/tests/lib.sh
source "$(dirname "$0")/../../../scripts/tests/lib.sh"

printed() {
    [[ $(<out) == "$1" ]] || fail "expected: $1"
}

expect 0 "$examples/example-counter"
sort -o out out
printed $'worker 1 starts at 101\nworker 2 starts at 101\nworker 3 starts at 101'

expect 0 "$examples/example-flag"
printed $'flag is raised\ncount is 1\ncount is 2\ncount is 3'

expect 0 "$examples/example-close"
printed $'go\nrunning\nrunning\nrunning'

expect 0 "$examples/example-pool"
printed "the squares of 1 to 1000 add up to $((1000 * 1001 * 2001 / 6))"
