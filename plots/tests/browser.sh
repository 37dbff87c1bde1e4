#!/usr/bin/env bash
# The page as Chromium lays it out, in a wide and a narrow window.
# shellcheck source=plots/tests/lib.sh
source "$(dirname "$0")/lib.sh"

browser=$(command -v chromium || command -v chromium-browser) || skip "chromium is not on the PATH"
flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --allow-file-access-from-files
    "--user-data-dir=$scratch/profile")
[[ $EUID != 0 ]] || flags+=(--no-sandbox)

labels=(ticket ticket-pthread ticket-park chan pthread pthread-spin nsync abseil parking_lot rust-std
    a_label_that_is_a_good_deal_longer_than_any_narrow_window_has_room_for)
for label in "${labels[@]}" go-cond; do
    every_family "$label" $((100 * ${#label}))
done | result_file >bench.json
for label in "${labels[@]}"; do
    verdict "$label" not-found 1234
done | verdict_file >stress.json
expect 0 condlab-report render bench.json stress.json --out report

# A copy of the page alone, so that it can lean on no other file. Frames have exact widths.
cp report/report.html .
cat >probe.html <<'END'
<!DOCTYPE html>
<iframe src="report.html" width="1366" height="800"></iframe>
<iframe src="report.html" width="380" height="800"></iframe>
<pre id="found"></pre>
<script>
onload = () => {
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument, root = page.documentElement;
    const all = selector => [...page.querySelectorAll(selector)];
    const box = element => element.getBoundingClientRect();
    const say = (what, value) => found.append(`${frame.width} ${what}: ${value}\n`);
    const plot = element => element.closest("figure > svg");
    say("leaders below the first screen", all(".card tr:nth-child(2)").filter(r => box(r).bottom > 800).length);
    all("details").forEach(details => details.open = true);
    say("scrolls sideways", root.scrollWidth > root.clientWidth);
    say("plots drawn", all("figure > svg").filter(s => box(s).width > 300 && box(s).height > 200).length);
    say("texts cut off", all("figure text").filter(t =>
      box(t).left < box(plot(t)).left || box(t).right > box(plot(t)).right ||
      box(t).top < box(plot(t)).top || box(t).bottom > box(plot(t)).bottom).length);
    say("points astray", all("use").filter(use => {
      const shape = page.getElementById(use.href.baseVal.slice(1));
      return !shape || plot(shape) != plot(use);
    }).length);
    say("dead links", all("a[href^='#']").filter(a => !page.getElementById(a.hash.slice(1))).length);
    say("outside resources", all("script, link, img, iframe").length);
  }
};
</script>
END
HOME=$scratch expect 0 "$browser" "${flags[@]}" --dump-dom "file://$scratch/probe.html"
: >err # only the browser's complaints about a missing desktop

has out "1366 leaders below the first screen: 0"
for width in 1366 380; do
    for fact in "scrolls sideways: false" "plots drawn: $(find report -name '*.svg' | wc -l)" \
        "texts cut off: 0" "points astray: 0" "dead links: 0" "outside resources: 0"; do
        has out "$width $fact"
    done
done
