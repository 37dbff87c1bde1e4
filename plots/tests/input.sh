#!/usr/bin/env bash
# Bad usage and bad files get one line and status 2; files that only look different read the same.
# shellcheck source=plots/tests/lib.sh
source "$(dirname "$0")/lib.sh"

ring ticket 2 1000 2000 3000 | result_file >good.json

expect 0 condlab-report --help
has out Examples:
expect 0 condlab-report --version
has out "condlab-report 0."
refused "no command" condlab-report
refused "unknown command 'draw'" condlab-report draw good.json
refused "unknown option '--wat'" condlab-report render --wat
refused "--out needs a value" condlab-report render good.json --out
refused "needs --out" condlab-report render good.json
refused "needs a result file" condlab-report render --out report
refused "render has no option --markdown" condlab-report render good.json --out report --markdown
refused "'ten' is not a number" condlab-report compare good.json --threshold ten
refused "one file, or two" condlab-report compare good.json good.json good.json
refused "cannot make the folder" condlab-report render good.json --out good.json/report
refused "cannot read absent.json" condlab-report render absent.json --out report
refused "Is a directory" condlab-report render . --out report

# refuses TEXT: the file on standard input.
refuses() {
    cat >bad.json
    refused "$1" condlab-report render good.json bad.json --out report
    has err bad.json
}
refuses "is empty" </dev/null
for size in 1 20 150 $(($(wc -c <good.json) - 2)); do
    head -c "$size" good.json | refuses "is cut off"
done
echo "name,iterations" | refuses "is not JSON: line 1"
sed 's/^]}/],}/' good.json | refuses "is not JSON"
verdict ticket not-found 7 | sed 's/7/"7"/' | verdict_file | refuses "number of scripts"
echo "[1]" | refuses "is neither"
iconv -t UTF-16 good.json | refuses "UTF-16"
sed 's/condlab_/other_/g' good.json | refuses "another benchmark program"
sed 's/format": "1/format": "2/' good.json | refuses "newer"
sed 's/"iteration"/"aggregate"/' good.json | refuses "no repetitions"
sed 's/"iteration"/"Iteration"/' good.json | refuses "unknown run_type"
sed 's/env:free//' good.json | refuses "is not named"
sed 's/"ns"/"fortnights"/' good.json | refuses "time_unit"
ring "$(printf '%01000d' 0)" 2 1 | result_file | refuses "limit"
verdict ticket not-found 1 | verdict_file | sed 's/format": 1/format": 2/' | refuses "newer"
verdict ticket fine 1 | verdict_file | refuses "the verdict 'fine'"

truncate -s 129M big.json
refused "larger than 128 MiB" condlab-report render big.json --out report
for label in {0..64}; do ring "l$label" 2 1; done | result_file >many.json
refused "more than 64 implementations" condlab-report render many.json --out report
verdict ticket not-found 1 | verdict_file >stress.json
refused "needs benchmark results" condlab-report scorecard stress.json
[[ ! -e report ]] || fail "a refusal made the folder"

expect 0 condlab-report render good.json --out clean
mkdir variant
same_after() {
    sed -E "$1" good.json >variant/good.json
    ! cmp -s good.json variant/good.json || fail "no change from: $1"
    expect 0 condlab-report render variant/good.json --out report
    diff -r clean report || fail "another report after: $1"
}
same_after 's/$/\r/'
same_after '1s/^/\xef\xbb\xbf/'
same_after 's/^\{("name": "[^"]*"), (.*)\}/{\2, \1}/'
same_after 's/"cpu_ns"/"novel": 1e300, "newer": [null], &/'
same_after 's/([0-9])000, "time_unit": "ns"/\1, "time_unit": "us"/'

# Nothing but failures, figures of zero, and a workload of a later version.
failed throughput/ring ticket threads:2 crash | result_file >failed.json
expect 0 condlab-report render failed.json --out report
has report/report.html crash
{ every_family ticket 0 && ring chan 2 0 && rows novel/kind ticket size:1 '' 5; } | result_file >odd.json
expect 0 condlab-report render odd.json --out report
has report/report.html novel/kind/size:1
