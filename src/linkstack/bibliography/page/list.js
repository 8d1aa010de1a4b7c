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
  part("shown").textContent = `Tick all ${shown().length}`;
  part("all").checked = shown().length > 0 && shown().every((item) => item.querySelector("input").checked);
  part("download").textContent = `Download ${ticked().length || "ticked"} as RIS`;
  part("download").disabled = !ticked().length;
}

document.addEventListener("input", filter);
if (part("all")) {
  part("all").addEventListener("input", () => {
    for (const item of shown()) item.querySelector("input").checked = part("all").checked;
  });
  part("download").addEventListener("click", () => {
    const records = ticked().map((item) => item.dataset.ris);
    download(new Blob([records.join("\n")], { type: "application/x-research-info-systems" }), "chosen.ris");
  });
  document.addEventListener("input", countTicks);
  part("tools").hidden = false;
  filter();
  countTicks();
}
