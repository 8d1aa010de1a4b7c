const part = (id) => document.getElementById(id);
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const papers = [...document.querySelectorAll("li")].map((item) => ({
  item,
  tick: item.querySelector("input"),
  year: Number(item.dataset.year),
  text: folded([...item.querySelectorAll("h3, .by, details p")].map((each) => each.textContent).join(" ")),
}));
const shown = () => papers.filter((paper) => !paper.item.hidden);
const chosen = () => papers.filter((paper) => paper.tick.checked);
// A year that is still being typed does not count yet.
const yearIn = (id) => (part(id).value.length >= 4 ? Number(part(id).value) : 0);

function refresh() {
  const words = folded(part("words").value).split(/\s+/);
  const [from, to] = [yearIn("from"), yearIn("to")];
  for (const { item, year, text } of papers) {
    const inYears = !(from || to) || (year > 0 && year >= from && year <= (to || Infinity));
    item.hidden = !(inYears && words.every((word) => text.includes(word)));
  }
  for (const section of document.querySelectorAll("section")) {
    section.hidden = !section.querySelector("li:not([hidden])");
  }
  part("none").hidden = shown().length > 0;
  part("shown").textContent = `Tick all ${shown().length}`;
  part("all").checked = shown().length > 0 && shown().every((paper) => paper.tick.checked);
  part("download").textContent = `Download ${chosen().length || "ticked"} as RIS`;
  part("download").disabled = !chosen().length;
}

part("all").addEventListener("input", () => shown().forEach((paper) => (paper.tick.checked = part("all").checked)));
part("download").addEventListener("click", () => {
  const records = chosen().map((paper) => paper.item.dataset.ris);
  const file = new Blob([records.join("\n")], { type: "application/x-research-info-systems" });
  Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: "chosen.ris" }).click();
});
document.addEventListener("input", refresh);
part("tools").hidden = false;
refresh();
