#!/usr/bin/env bash
# Users' names and paths stay text in the page, the plots, the CSV and Markdown.
# shellcheck source=plots/tests/lib.sh
source "$(dirname "$0")/lib.sh"

# shellcheck disable=SC2016 # nothing may expand these
labels=('`touch ran`' "'it''s'" '\" id=\"x' '<img src=x>' 'a_b^c {d}@e' '=1+1' '100%s%n' 'ü 日本' '&#x0;' "end\\\\")
file="it's \"a\" \`touch ran\` <b>=é.json"
folder="-o 'u' \`touch ran\` é"
for label in "${labels[@]}"; do
    every_family "$label" 1000
done | cpu='<script>\u001b[31m' result_file >"$file"
verdict '<img src=x>' finding 1 '"finding": "<img>", "advice": "<img>", "replay": "<img>"' |
    verdict_file >stress.json

expect 0 condlab-report render "$file" "$file" stress.json --out "$folder"
[[ -z $(find . -name ran) ]] || fail "a backquote ran"
lacks out $'\033'
mv -- "$folder" report

lacks report/report.html "<img"
lacks report/report.html "<script"
has report/report.html "&lt;img src=x&gt;"
for svg in report/{throughput-ring,throughput-queue,order-signal}*.svg; do
    # shellcheck disable=SC2016
    for text in '`touch ran`' "'it''s'" '" id="x' '&lt;img src=x' 'a_b^c {d}@e' 100%s%n 'ü 日本' "end\\"; do
        has "$svg" ">$text"
    done
    lacks "$svg" '&#x0;'
done
has report/report.html '>" id="x<'
has report/results.csv ",'=1+1,"
has report/results.csv ',""" id=""x",'

expect 2 condlab-report compare --markdown "$file" "$file"
has out '\<img src=x\>'
has out "\\\`touch ran\\\`"
