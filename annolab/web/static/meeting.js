// Walks the queue. The server draws each card, escaped; this script only ever sets plain text.

const byId = (id) => document.getElementById(id);
const filters = byId("filters");
const meeting = byId("meeting");
const objects = JSON.parse(meeting?.dataset.objects ?? "[]");
const subject = { round: meeting?.dataset.round, question: meeting?.dataset.question };

const hide = filters.elements.hide.checked ? "1" : "";

// An id can hold a name, so while names are hidden the address has only the place in the queue.
const linked = new URLSearchParams(location.hash.slice(1));
const linkedPlace = Number(linked.get("place") ?? 0) - 1;
let place = linkedPlace in objects ? linkedPlace : Math.max(0, objects.indexOf(linked.get("object")));
let pending = Promise.resolve();
let saving = false;

// Keys are handled in turn, so that a quick typist's land on the card that they were meant for.
function inTurn(action) {
  pending = pending.then(action).catch((error) => {
    const lost = error instanceof TypeError;
    say(lost ? "The server does not answer. Is annolab serve still running?" : error.message, true);
  });
}

function say(text, warning = false) {
  byId("message").textContent = text;
  byId("message").className = warning ? "warning" : "";
  if (warning) byId("message").scrollIntoView({ block: "nearest" });
}

async function show(wanted) {
  const query = new URLSearchParams({ ...subject, object: objects[wanted], hide });
  const response = await fetch(`/card?${query}`);
  const text = await response.text();
  if (!response.ok) throw new Error(text);
  place = wanted;
  byId("card").innerHTML = text;
  const by = byId("ruling").elements.by;
  by.value = sessionStorage.getItem("by") ?? "";
  by.classList.toggle("hidden", Boolean(hide));
  const total = Number(meeting.dataset.total).toLocaleString("en");
  byId("place").textContent = `${place + 1} of ${total}`;
  byId("back").disabled = place === 0;
  byId("next").disabled = place === objects.length - 1;
  const here = hide ? { place: place + 1 } : { object: objects[place] };
  history.replaceState(null, "", `#${new URLSearchParams(here)}`);
  scrollTo(0, 0);
}

async function move(step) {
  if (!(place + step in objects)) return;
  await show(place + step);
  say("");
}

async function save() {
  const form = byId("ruling");
  const draft = new FormData(form);
  const ticked = draft.getAll("category");
  const ruling = { ...subject, object: objects[place], revision: Number(form.dataset.revision) };
  ruling.category = ticked.length || draft.has("none") ? ticked : null;
  for (const name of ["cause", "clause", "reason", "by"]) ruling[name] = draft.get(name) ?? "";
  if (!ruling.category && !ruling.cause) return say("Choose a category or a cause first.", true);
  sessionStorage.setItem("by", ruling.by);
  const response = await fetch(`/rulings?hide=${hide}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(ruling),
  });
  if (response.status === 409) {
    await show(place);
    restore(draft);
  }
  if (!response.ok) throw new Error(await response.text());
  const stored = await response.json();
  const saved = `Saved ${stored.object}: ${stored.ruling}`;
  const last = place === objects.length - 1;
  await show(last ? place : place + 1);
  const more = objects.length < meeting.dataset.total ? "Reload for more." : "That was the last.";
  say(last ? `${saved} ${more}` : saved);
}

function restore(draft) {
  for (const input of byId("ruling").querySelectorAll("input")) {
    if (input.type === "text") input.value = draft.get(input.name);
    else input.checked = draft.getAll(input.name).includes(input.value);
  }
}

function press(key) {
  const input = [...document.querySelectorAll("[data-key]")].find((i) => i.dataset.key === key);
  if (!input) return;
  if (input.type === "text") input.focus();
  else if (input.type === "radio" && input.checked) input.checked = false;
  else input.click();
  if (key === "m") input.parentElement.querySelector("input").focus();
}

// On a layout without Latin letters, or with digits under Shift, a key counts by its place.
function keyOf({ key, code }) {
  const typed = /^[0-9a-z]$/i.test(key) ? key : /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  return typed?.toLowerCase() ?? key;
}

function submit() {
  if (saving) return;
  saving = true;
  inTurn(() => save().finally(() => (saving = false)));
}

filters.addEventListener("change", ({ target }) => {
  // Another round or question has other categories, and its own first object.
  const elsewhere = ["round", "question"].includes(target.name);
  const dropped = elsewhere ? "between" : target.name === "hide" ? "reviewer" : "";
  const kept = [...new FormData(filters)].filter(([name]) => name !== dropped);
  const here = new URLSearchParams(objects.length ? { object: objects[place] } : {});
  const hash = target.name === "hide" ? `#${here}` : "";
  location.assign(`?${new URLSearchParams(kept)}${hash}`);
});

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const key = keyOf(event);
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  if (key === "Escape") return target.blur();
  if (key === "Enter" && event.repeat) return event.preventDefault();
  if (target.matches("select, audio, video") || target.type === "text") return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (key === "h") filters.elements.hide.click();
  else if (!objects.length) return;
  else if (step) inTurn(() => move(step));
  else if (key === "Enter" && !target.matches("a, button, summary")) submit();
  else if (/^[0-9a-z]$/.test(key)) inTurn(() => press(key));
  else return;
  event.preventDefault();
});

if (objects.length) {
  for (const [id, step] of [["back", -1], ["next", 1]]) {
    byId(id).addEventListener("click", () => {
      byId(id).blur(); // or Enter would move again, instead of saving
      inTurn(() => move(step));
    });
  }
  byId("card").addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  byId("card").addEventListener("change", ({ target }) => {
    const rival = { none: "category", category: "none" }[target.name];
    for (const box of target.form.querySelectorAll(`[name=${rival}]`)) box.checked = false;
  });
  byId("card").addEventListener("click", ({ target }) => {
    if (!target.dataset.remote) return;
    const frame = document.createElement("iframe");
    Object.assign(frame, { src: target.dataset.remote, className: target.dataset.kind });
    frame.title = "Remote media";
    target.replaceWith(frame);
  });
  inTurn(() => show(place));
}
