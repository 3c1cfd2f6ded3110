// Walks the queue. The server draws the list and each card, escaped; this only sets plain text.

import { changes, forget, kept, remember, restore, seen } from "./drafts.js";
import { all, byId, call, hidden, isShortcut, isTyping, keyOf } from "./page.js";
import { showPictures } from "./pictures.js";

const NUMBER_MS = 1000; // digits typed so close together are one number, such as 10
const [meeting, screen, notice] = ["meeting", "screen", "notice"].map(byId);
const { round } = meeting.dataset;
const count = (number) => number.toLocaleString("en");
const questions = () => all(".asked", screen).filter((one) => !one.closest("[hidden], [inert]"));

let rows = []; // the list's objects, in order
let totals = { objects: 0, left: 0 };
let listedAt = null; // the address that they were read for
let open = null; // the object on the screen; none in the list
let current = null; // the question that keys go to
let typed = { digits: "", at: 0 };

// One thing happens at a time. Keys that come meanwhile wait for the screen that they were meant
// for, and are dropped if something else comes instead.

let busy = false;
const waiting = [];

async function inTurn(action) {
  if (busy) return waiting.push(() => inTurn(action));
  meeting.ariaBusy = busy = true;
  try {
    await action();
  } catch (error) {
    await ask([error.message]);
  }
  meeting.ariaBusy = busy = false;
  while (!busy && waiting.length) waiting.shift()();
}

function ask(lines, goOn = "") {
  waiting.length = 0;
  const paragraph = (textContent) => Object.assign(document.createElement("p"), { textContent });
  byId("notice-text").replaceChildren(...lines.map(paragraph));
  Object.assign(byId("insist"), { textContent: goOn, hidden: !goOn });
  notice.returnValue = "";
  notice.showModal();
  return new Promise((answer) => (notice.onclose = () => answer(notice.returnValue === "on")));
}

const say = (text) => (byId("message").textContent = text);

// The screens

async function readList(unseen) {
  const query = new URLSearchParams(location.search);
  query.set("search", kept.get("search") ?? "");
  if (unseen) query.set("unseen", "");
  const fragment = document.createElement("template");
  fragment.innerHTML = await call(`/list?${query}`);
  const list = fragment.content.querySelector(".list");
  listedAt = location.search;
  totals = { objects: Number(list.dataset.objects), left: Number(list.dataset.left) };
  rows = all("li[data-object]", list).map((row) => ({
    id: Number(row.dataset.object),
    questions: JSON.parse(row.dataset.questions),
    seen: Number(row.dataset.seen),
    settled: row.matches(".settled"),
    group: row.closest(".group").dataset,
  }));
  return list;
}

async function showList() {
  const list = await readList();
  const [focused, from] = [open === null && document.activeElement.id, open];
  const unfolded = all(".group[open]", screen).map((group) => group.dataset.title);
  if (screen.querySelector("#filters [open]")) list.querySelector("#filters details").open = true;
  screen.replaceChildren(list);
  for (const group of all(".group")) group.open ||= unfolded.includes(group.dataset.title);
  arrive(null);
  const link = screen.querySelector(`[data-object="${from}"] a`);
  if (link) link.closest(".group").open = true;
  (link ?? byId(focused) ?? screen.querySelector("h1")).focus();
}

async function showCard(id) {
  screen.innerHTML = await call(`/card/${id}?round=${round}`);
  const settled = JSON.parse(screen.querySelector(".card").dataset.settled);
  settle(id, settled);
  arrive(id, settled);
  screen.querySelector("h1").focus({ preventScroll: true });
  scrollTo(0, 0);
}

function settle(id, settled) {
  const row = rows.find((one) => one.id === id);
  if (!row) return;
  const now = row.questions.every((question) => settled.includes(question));
  totals.left += row.settled - now;
  row.settled = now;
}

const place = () => rows.findIndex((row) => row.id === open);

function arrive(id, settled = []) {
  open = id;
  history.replaceState(null, "", id === null ? "#list" : `#object=${id}`);
  const at = place();
  meeting.classList.toggle("listing", id === null);
  byId("group").textContent = rows[at]?.group.title ?? "";
  byId("left").textContent = `${count(totals.left)} left`;
  byId("place").textContent = at < 0 ? "not in the list" : `${count(at + 1)} of ${count(totals.objects)}`;
  byId("back").disabled = at < 1;
  byId("next").disabled = at === rows.length - 1;
  if (byId("by")) byId("by").value = kept.get("by") ?? "";
  for (const question of all(".asked", screen)) restore(question);
  showTicks();
  choose(questions().find((one) => !settled.includes(Number(one.dataset.question))) ?? questions()[0]);
}

function choose(question) {
  current = question;
  typed.digits = "";
  for (const one of questions()) one.classList.toggle("current", one === question);
}

async function route() {
  if (location.hash === "#list") return showList();
  if (listedAt !== location.search) await readList(true);
  const id = Number(/^#object=(\d+)$/.exec(location.hash)?.[1] ?? rows.find((row) => !row.settled)?.id);
  await (id ? showCard(id) : showList());
}

async function move(step) {
  const row = rows[place() + step];
  if (!row) return;
  await showCard(row.id);
  say("");
}

// Rulings

async function store(rulings) {
  const by = kept.get("by");
  for (const ruling of by ? rulings : []) ruling.changes.by = by;
  for (const accepted = []; ; ) {
    const { objections, ...stored } = JSON.parse(await call("/rulings", { rulings, accepted }));
    if (!objections.length) return stored;
    const lead = (one) =>
      one.replaces ? "Somebody else ruled meanwhile" : "This contradicts a ruling on the same content";
    const lines = objections.map((one) => `${lead(one)}. ${one.text}`);
    const goOn = objections.some((one) => one.replaces) ? "Replace theirs" : "Rule all the same";
    if (!(await ask([...lines, "Yours is not stored yet."], goOn))) return null;
    accepted.push(...objections.map((one) => one.key));
  }
}

async function save() {
  const rulings = questions()
    .map((one) => ({ question: Number(one.dataset.question), object_id: open, seen: seen(one), changes: changes(one) }))
    .filter((ruling) => Object.keys(ruling.changes).length);
  if (!rulings.length && questions().every((one) => one.dataset.seen === "0")) {
    waiting.length = 0;
    choose(questions()[0]);
    return say("Choose an answer or a cause first, or skip with →.");
  }
  say("");
  if (rulings.length) {
    const stored = await store(rulings);
    if (!stored) return showCard(open);
    all(".asked", screen).forEach(forget);
    settle(open, stored.settled);
    say(`Saved ${stored.saved}`);
  }
  const next = rows.slice(place() + 1).find((row) => !row.settled);
  if (next) return showCard(next.id);
  await showList();
  waiting.length = 0;
}

function ticked() {
  const ids = kept.get(`ticks ${round}`) ?? [];
  return rows.filter((row) => ids.includes(row.id));
}

function showTicks() {
  const ids = kept.get(`ticks ${round}`) ?? [];
  for (const box of all("[data-tick]")) box.checked = ids.includes(Number(box.dataset.tick));
  if (open !== null) return;
  const offered = ticked().map((row) => JSON.parse(row.group.choices));
  const common = offered[0]?.filter((name) => offered.every((own) => own.includes(name))) ?? [];
  const [menu, before] = [byId("joint-category"), byId("joint-category").value];
  const option = (name) => new Option(name, name, false, name === before);
  menu.replaceChildren(new Option("leave as it is", ""), ...common.map(option));
  byId("joint").hidden = !offered.length;
  byId("joint-save").textContent = `Apply to the ${count(offered.length)} ticked`;
  choose(questions()[0]);
}

async function saveJointly() {
  const shared = changes(current);
  if (byId("joint-category").value) shared.category = [byId("joint-category").value];
  if (!Object.keys(shared).length) return say("Give a category, a cause, a reason or a clause first.");
  const rulings = ticked().map((row) => ({
    question: Number(row.group.question), object_id: row.id, seen: row.seen, changes: shared,
  }));
  const stored = await store(rulings);
  if (!stored) return;
  forget(current);
  kept.set(`ticks ${round}`, []);
  say(`Saved ${stored.saved}`);
  await showList();
}

// Keys

const nextQuestion = () => (questions()[questions().indexOf(current) + 1] ?? questions()[0])?.focus();

function enter() {
  if (open === null) return current && inTurn(saveJointly);
  if (current === questions().at(-1)) inTurn(save);
  else nextQuestion();
}

function press(key, event) {
  const keyed = [current, meeting].flatMap((one, outer) =>
    one ? all("[data-key]", one).filter((i) => !(outer && i.closest(".asked, [hidden]"))) : []);
  const digit = /^[0-9.-]$/.test(key);
  const longer = (event.timeStamp - typed.at < NUMBER_MS ? typed.digits : "") + key;
  const wanted = digit && keyed.some((one) => one.dataset.key.startsWith(longer)) ? longer : key;
  typed = { digits: digit ? wanted : "", at: event.timeStamp };
  const control = keyed.find((one) => one.dataset.key === wanted);
  const other = current?.querySelector("[data-part=other]");
  if (control?.matches("a")) inTurn(showList);
  else if (control && isTyping(control)) {
    control.focus();
    control.setSelectionRange(control.value.length, control.value.length);
  } else if (control) {
    if (control.type === "checkbox") typed.digits = "";
    if (digit && control.closest("details")) control.closest("details").open = true;
    control.click();
    control.scrollIntoView({ block: "nearest" });
  } else if (digit && other && !current.querySelector("[data-part=category][data-key]")) {
    other.focus();
    write(other, key);
  }
  return digit || Boolean(control);
}

function write(input, key) {
  const { selectionStart: start, selectionEnd: end } = input;
  if (key === "Backspace") input.setRangeText("", Math.max(start - (start === end), 0), end, "end");
  else if ([...key].length === 1) input.setRangeText(key, start, end, "end");
  input.dispatchEvent(new Event("input", { bubbles: true }));
}

function tab(step) {
  const stops = all("a, button, input, select, summary, :focus", meeting).filter((one) => one.offsetParent);
  stops[stops.indexOf(document.activeElement) + step]?.focus();
}

// Returns whether the key was used. The browser does nothing with one that is `late`.
function onKey(event, late) {
  const [target, key] = [document.activeElement, keyOf(event)];
  const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (key === "Tab") return late && tab(event.shiftKey ? -1 : 1);
  if (key === "Escape") (target.closest(".asked") ?? screen.querySelector("h1"))?.focus();
  else if (key === "Enter" && target.id === "search") inTurn(narrow);
  else if (key === "Enter" && target.matches("a, button, summary")) return late && target.click();
  else if (key === "Enter") event.repeat || enter();
  else if (isTyping(target)) return late && write(target, event.key);
  else if (target.matches("select, audio, video") || (step && target.matches(".scroll"))) return false;
  else if (key === "h") return late && !hidden && byId("hide").click();
  else if (step) inTurn(() => move(step));
  else if (key === "q") nextQuestion();
  else return press(key, event);
  return true;
}

addEventListener("keydown", (event) => {
  if (notice.open || !isShortcut(event) || /^F\d+$/.test(event.key)) return;
  if (busy && !event.repeat) waiting.push(() => onKey(event, true));
  else if (!busy && !onKey(event, false)) return;
  event.preventDefault();
});

// The mouse, and forms

async function narrow() {
  const chosen = [...new FormData(byId("filters"))].filter(([, value]) => value);
  if (byId("search").value !== byId("search").defaultValue) kept.set("search", byId("search").value);
  history.replaceState(null, "", `?${new URLSearchParams([["round", round], ...chosen])}#list`);
  await showList();
}

screen.addEventListener("click", ({ target }) => {
  if (target.type === "radio" && target.wasChecked) {
    target.checked = false;
    remember(target.closest(".asked"));
  }
  const value = target.closest("[data-pick]")?.dataset.pick;
  if (!value) return;
  choose(byId("ruling").querySelector(`[data-question="${target.closest(".picker").dataset.question}"]`));
  all("[data-part=category]", current).find((box) => box.value === value)?.click();
});

screen.addEventListener("input", ({ target }) => {
  const tick = Number(target.dataset.tick);
  if (target.dataset.part) remember(target.closest(".asked"), target);
  else if (target.id === "by") kept.set("by", target.value);
  else if (target.matches("#filters select") || (target.id === "search" && !target.value)) inTurn(narrow);
  else if (tick) {
    const others = (kept.get(`ticks ${round}`) ?? []).filter((id) => id !== tick);
    kept.set(`ticks ${round}`, target.checked ? [...others, tick] : others);
    showTicks();
  }
});

screen.addEventListener("focusin", ({ target }) => {
  const question = target.closest(".asked");
  if (question && question !== current) choose(question);
});

screen.addEventListener("submit", (event) => {
  event.preventDefault();
  if (!busy) inTurn({ ruling: save, joint: saveJointly, filters: narrow }[event.target.id]);
});

screen.addEventListener("reset", () => {
  all(".asked", screen).forEach(forget);
  inTurn(() => showCard(open));
});

byId("back").addEventListener("click", () => inTurn(() => move(-1)));
byId("next").addEventListener("click", () => inTurn(() => move(1)));
addEventListener("popstate", () => inTurn(route));
showPictures(screen);

// A search may hold a name, so it is not in the address, and a link to the queue starts without it.
if (performance.getEntriesByType("navigation")[0].type === "navigate") kept.set("search", "");
// A round that is loaded meanwhile must not take this one's place.
const address = new URL(location);
address.searchParams.set("round", round);
history.replaceState(null, "", address);
inTurn(route);
