function choose(dot) {
  const paper = dot.dataset.dot;
  for (const each of all(".dot")) {
    each.tabIndex = each === dot ? 0 : -1;
    each.setAttribute("aria-pressed", each === dot);
  }
  for (const line of all(".plot [data-from]")) line.classList.toggle("lit", [line.dataset.from, line.dataset.to].includes(paper));
  part("card").replaceChildren(dot.nextElementSibling.content.cloneNode(true));
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches(".dot")) return;
  choose(target);
  // Under a tall map, the card would change out of sight.
  const title = part("card").querySelector("h3");
  if (title.getBoundingClientRect().bottom > innerHeight) title.scrollIntoView({ block: "nearest" });
});
document.addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!step || event.altKey || !event.target.matches(".dot")) return;
  event.preventDefault();
  const dots = all(".dot");
  const next = dots.at((dots.indexOf(event.target) + step) % dots.length);
  next.focus();
  choose(next);
});
