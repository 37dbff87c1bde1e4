# shellcheck shell=bash
# `random` finds nothing in what is built in, nor in the base of the broken condvars.
# shellcheck source=scripts/tests/lib.sh
source "$(dirname "$0")/../../scripts/tests/lib.sh"
broken=$1

expect 0 condlab-stress random --impl "builtin,$broken/none.so" --time 0.7 --excuse-others
for impl in ticket ticket-pthread ticket-park chan none; do
    has out "$impl: not found in"
done
has condlab-failures/verdicts-random-*-1.json '"verdict": "not-found"'
