const part = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const shown = () => all("li[data-paper]:not([hidden])");
const ticked = () => all("li[data-paper]:has(:checked)");
// A year that is still being typed does not count yet.
const yearIn = (id) => (part(id)?.value.length >= 4 ? Number(part(id).value) : 0);

function filter() {
  if (!part("words")) return;
  const words = folded(part("words").value).split(/\s+/);
  const [from, to] = [yearIn("from"), yearIn("to")];
  for (const item of all("li[data-paper]")) {
    const text = folded(all("h3, .by, .abstract", item).map((each) => each.textContent).join(" "));
    const year = Number(item.dataset.year);
    const inYears = !(from || to) || (year > 0 && year >= from && year <= (to || Infinity));
    item.hidden = !(inYears && words.every((word) => text.includes(word)));
  }
  const papers = new Set(shown().map((item) => item.dataset.paper));
  for (const dot of all(".dot:not(.own)")) dot.classList.toggle("filtered", !papers.has(dot.dataset.dot));
  for (const section of all("section:has(ol)")) section.hidden = !section.querySelector("li:not([hidden])");
  part("none").hidden = papers.size > 0;
}

function download(file, name) {
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: name }).click();
}

function countTicks() {
  const [showing, chosen] = [shown(), ticked()];
  const chosenInSight = chosen.filter((item) => !item.hidden).length;
  part("shown").textContent = { 0: "Tick all", 1: "Tick this one", 2: "Tick both" }[showing.length] ?? `Tick all ${showing.length}`;
  part("all").disabled = !showing.length;
  part("all").checked = chosenInSight > 0 && chosenInSight === showing.length;
  part("all").indeterminate = chosenInSight > 0 && chosenInSight < showing.length;
  part("download").textContent = `Download ${chosen.length || "ticked"} as RIS`;
  part("download").disabled = !chosen.length;
  part("left-out").textContent = leftOut(all("li[data-paper][hidden]").length, chosen.length - chosenInSight);
}

// A tick outlasts a filter, so that papers can be gathered from several searches. The reader must know of it.
function leftOut(hidden, hiddenTicks) {
  if (!hidden) return "";
  const hides = `The filter hides ${hidden} ${hidden === 1 ? "paper" : "papers"}`;
  return hiddenTicks ? `${hides}, including ${hiddenTicks} that you ticked and will still download.` : `${hides}.`;
}

function refresh() {
  filter();
  if (part("all")) countTicks();
}

document.addEventListener("input", refresh);
// After Back or a reload, a browser restores the fields later than this script runs, and need not say so.
addEventListener("pageshow", refresh);
if (part("all")) {
  part("all").addEventListener("input", () => {
    for (const item of shown()) item.querySelector("input").checked = part("all").checked;
  });
  part("download").addEventListener("click", () => {
    const records = ticked().map((item) => item.dataset.ris);
    download(new Blob([records.join("\n")], { type: "application/x-research-info-systems" }), "chosen.ris");
  });
  part("tools").hidden = false;
  refresh();
}
