#!/usr/bin/env bash
# The `condlab` command, end to end.
# shellcheck source=scripts/tests/lib.sh
source "$(dirname "$0")/lib.sh"

results="my \"results\" é"
expect 0 condlab --quick --impl ticket,pthread --out "$results"
[[ $(tail -n 1 out) == *"$results/report.html" ]] || fail "the last line is not the report's path"
has "$results/report.html" "<svg"
has "$results/report.html" "not found in"
cp -r "$results" before

refused "unknown option" condlab --quik --out "$results"
refused "known: ticket" condlab --impl tickte --out "$results"
refused "needs a value" condlab --out
refused "exclude each other" condlab --quick --full
touch file
refused "cannot make the folder" condlab --quick --out file/below

mkdir bare
ln -s "$(command -v bash)" "$(command -v dirname)" "$(command -v readlink)" bare
refused "gnuplot" env PATH="$PWD/bare" "$(command -v condlab)" --quick --out "$results"

# Ctrl-C, which goes to the whole process group, once a second run is under way.
set -m
condlab --impl ticket --out "$results" >out 2>err &
until compgen -G "$results/.run-*" >/dev/null; do sleep 0.01; done
kill -INT -- "-$!"
! wait $! || fail "an interrupted run succeeded"
diff -r before "$results" || fail "the earlier results have changed"
