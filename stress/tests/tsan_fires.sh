# shellcheck shell=bash
# ThreadSanitizer reports a missing release, and the report is a finding with a script.
# shellcheck source=scripts/tests/lib.sh
source "$(dirname "$0")/../../scripts/tests/lib.sh"
broken=$1

expect 1 condlab-stress random --impl "$broken/missing-release.so" --time 120
has out "sanitizer report: ThreadSanitizer: data race"
has out "WARNING: ThreadSanitizer"
has condlab-failures/missing-release-random-thread-1.script "free-running"
refused "cannot explore" condlab-stress explore
