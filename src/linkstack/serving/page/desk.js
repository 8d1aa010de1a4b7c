// The server makes every screen. This script sends what the reader does, and puts the next screen in place.
const address = () => new URLSearchParams(location.search);
const undoing = []; // each mark of this tab, with the verdict that it replaced
let queue = Promise.resolve();

// One action at a time, so that quick marks arrive in order, and each knows the name that the first gave the question.
function act(action) {
  queue = queue.then(async () => {
    const slow = setTimeout(() => say("Waiting for the collection, which another command may be changing…"), 1500);
    part("failure").replaceChildren();
    part("main").ariaBusy = true;
    try {
      say((await action()) ?? "");
    } catch (failure) {
      say("");
      showFailure(failure);
    }
    clearTimeout(slow);
    part("main").ariaBusy = false;
    part("undo").hidden = !undoing.length;
  });
}

function say(message) {
  part("status").textContent = message;
}

function showFailure({ error, authors = [] }) {
  part("failure").append(error ?? "The server does not answer. Start `linkstack serve` again, and open the address that it prints.");
  for (const [id, told] of authors) {
    const button = Object.assign(document.createElement("button"), { textContent: told.startsWith(id) ? told : `${id}: ${told}` });
    button.addEventListener("click", () => {
      part("ask").author.value = id;
      part("ask").requestSubmit();
    });
    part("failure").append(button);
  }
  part("failure").querySelector("button")?.focus();
}

async function request(url, options) {
  const response = await fetch(url, options);
  if (!response.ok) throw await response.json();
  return response;
}

function post(path, fields = {}) {
  const body = new FormData();
  for (const [name, value] of Object.entries({ q: address().get("q") ?? "", ...fields })) body.set(name, value);
  return request(`${path}?token=${address().get("token")}`, { method: "POST", body });
}

// Send a change, and return the address of the question as it now is.
async function change(path, fields, view = address().get("view")) {
  const { q } = await (await post(path, fields)).json();
  return `?${new URLSearchParams({ token: address().get("token"), ...(q && { q }), ...(q && view && { view }) })}`;
}

// Put the screen of the present address in place. If it is the same question's, the reader stays where they were.
async function show(isSame) {
  const page = new DOMParser().parseFromString(await (await request(location.search)).text(), "text/html");
  const focused = document.activeElement;
  const [place, words, mapIsOpen] = [papers().indexOf(focused.closest("[data-paper]")), part("words")?.value, part("map")?.open];
  const wasOnMap = focused.closest("#map");
  document.title = page.title;
  for (const id of ["main", "saved"]) part(id).replaceChildren(...page.getElementById(id).childNodes);
  if (isSame && part("words")) part("words").value = words ?? "";
  if (part("map")) part("map").open = mapIsOpen ?? true;
  filter();
  foldAsking();
  if (!isSame) {
    scrollTo(0, 0);
    part("main").focus({ preventScroll: true });
  } else if (!focused.isConnected) {
    const next = wasOnMap ? document.querySelector('.dot[tabindex="0"]') : place >= 0 ? (papers()[place] ?? papers().at(-1)) : part(focused.id);
    (next ?? part("main")).focus({ preventScroll: true });
    if (next?.getBoundingClientRect().top < 0) next.scrollIntoView(); // as after a long abstract
  }
}

async function go(url) {
  if (new URLSearchParams(url).get("q") !== address().get("q")) undoing.length = 0;
  history.pushState(null, "", url);
  await show(false);
}

async function stay(url) {
  history.replaceState(null, "", url);
  await show(true);
}

// On a narrow screen, the form would push the answer out of sight.
function foldAsking() {
  if (matchMedia("(max-width: 48rem)").matches) part("asking").open = !address().get("q");
}

const papers = () => all("li[data-paper]:not([hidden]), article[data-paper]");
const SAID = { yes: "Yes to", no: "No to", read: "Read", clear: "Cleared" };

function mark(item, verdict) {
  if (item.ariaBusy === "true") return; // a second press, for a paper that is already on its way
  item.ariaBusy = true;
  const [{ paper, was = "clear" }, title] = [item.dataset, item.querySelector("h3").firstChild.textContent];
  act(async () => {
    try {
      const url = await change(`/mark/${verdict}`, { paper });
      undoing.push({ paper, was, title });
      await stay(url);
      return `${SAID[verdict]} “${title}”`;
    } finally {
      item.ariaBusy = false;
    }
  });
}

function undo() {
  act(async () => {
    if (!undoing.length) return "Nothing to undo here. Older marks can be changed under Marks.";
    const { paper, was, title } = undoing.at(-1);
    const url = await change(`/mark/${was}`, { paper });
    undoing.pop();
    await stay(url);
    papers().find((item) => item.dataset.paper === paper)?.focus();
    return `Undid the mark of “${title}”`;
  });
}

function save(name) {
  const ids = all(".offered > li:not([hidden])").map((item) => item.dataset.paper);
  act(async () => {
    if (!ids.length && !name.endsWith(".csv")) throw { error: "No paper is left to download." };
    download(await (await post(`/download/${name.split(".")[1]}`, { papers: ids.join("\n") })).blob(), name);
    return `Downloaded ${name}`;
  });
}

function onSubmit(event) {
  event.preventDefault();
  const [form, fields] = [event.target, Object.fromEntries(new FormData(event.target))];
  act(async () => {
    if (form.id !== "ask") return stay(await change(`/${form.id}`, fields)).then(() => (fields.name ? "Saved" : ""));
    try {
      if (fields.library.size > form.dataset.largest) throw { error: form.dataset.tooLarge };
      const url = await change("/ask", fields, "list");
      form.library.value = ""; // or it would silently steer the next question
      await go(url);
    } catch (failure) {
      if (!failure.authors) form.library.value = ""; // a choice among namesakes asks again, with the file
      throw failure;
    }
  });
}

function onClick(event) {
  const [button, link] = [event.target.closest("button"), event.target.closest('a[href^="?"]')];
  if (!event.target.closest("#messages")) part("failure").replaceChildren();
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    const view = link.id.replace("to-", ""); // by its turn, a mark may have named the question
    act(() => go(view ? `?${new URLSearchParams({ ...Object.fromEntries(address()), view })}` : link.search));
  } else if (button?.dataset.verdict) {
    if (event.detail < 2) mark(button.closest("[data-paper]"), button.dataset.verdict); // a double click would hit the next paper
  } else if (button?.dataset.download) save(button.dataset.download);
  else if (button?.id === "undo") undo();
  else if (button?.id === "forget" && confirm(button.dataset.sure)) act(async () => go(await change("/forget")));
}

function onKey(event) {
  if (event.key === "Escape") part("failure").replaceChildren();
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, textarea")) return;
  const key = event.key.toLowerCase();
  const chosen = event.target.closest("#map") && part("card").querySelector("[data-paper]");
  const item = event.target.closest("[data-paper]") || chosen || document.querySelector("article[data-paper]");
  const verdict = { y: "yes", n: "no", r: "read", c: "clear" }[key];
  if (key === "j" || key === "k") {
    const place = papers().indexOf(item);
    papers()[place < 0 ? 0 : place + (key === "j" ? 1 : -1)]?.focus();
  } else if (event.repeat) return;
  else if (key === "u") undo();
  else if (key === "a") item?.querySelector("details")?.toggleAttribute("open");
  else if (item?.querySelector(`[data-verdict="${verdict}"]`)) mark(item, verdict);
}

function onDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.toggle("dropping", event.type === "dragover");
  if (event.type === "drop") {
    part("ask").reset();
    part("ask").library.files = event.dataTransfer.files;
    part("ask").requestSubmit();
  }
}

if (part("ask")) {
  document.addEventListener("submit", onSubmit);
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag);
  addEventListener("popstate", () => {
    undoing.length = 0;
    act(() => show(false));
  });
  foldAsking();
}
