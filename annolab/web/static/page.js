// What every page of the lead's has: calling the server, and hiding names.

export const byId = (id) => document.getElementById(id);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const isTyping = (element) => ["text", "search"].includes(element.type);
export const hidden = byId("hide").defaultChecked;

const ALONE_MS = 500;
const RETRY_MS = [200, 600, 1500];
const otherTabs = new BroadcastChannel("names");

// Every call is safe to repeat, so one whose answer was lost is simply made again.
export async function call(path, sent) {
  const headers = { "Content-Type": "application/json" };
  const options = sent === undefined ? {} : { method: "POST", headers, body: JSON.stringify(sent) };
  for (const pause of RETRY_MS) {
    try {
      const response = await fetch(path, options);
      const text = await response.text();
      if (!response.ok) throw new Error(text);
      return text;
    } catch (error) {
      if (!(error instanceof TypeError)) throw error;
      await new Promise((wake) => setTimeout(wake, pause));
    }
  }
  throw new Error("The server does not answer. Is annolab serve still running? Your draft is kept.");
}

// On a layout without Latin letters, or with digits under Shift, a key counts by its place.
export function keyOf({ key, code }) {
  const typed = /^[0-9a-z/]$/i.test(key) ? key : /^(?:Key|Digit)(.)$/.exec(code)?.[1];
  return typed?.toLowerCase() ?? key;
}

export const isShortcut = (e) => !(e.ctrlKey || e.metaKey || e.altKey || e.isComposing);

function redraw() {
  document.body.hidden = true;
  location.reload();
}

byId("hide").addEventListener("change", async () => {
  document.body.hidden = true;
  try {
    await call("/names", hidden);
    otherTabs.postMessage("");
  } finally {
    redraw();
  }
});
otherTabs.addEventListener("message", redraw);
// Back may bring a page as it was, with the names that it had.
addEventListener("pageshow", ({ persisted }) => persisted && redraw());

// H hides names at once. It shows them only if pressed alone, and not as a letter of a word.
let lastLetterAt = -Infinity;
let showing;
addEventListener("keydown", (event) => {
  clearTimeout(showing);
  const inWord = event.timeStamp - lastLetterAt < ALONE_MS;
  if (/^[\p{L} ]$/u.test(event.key)) lastLetterAt = event.timeStamp;
  const free = isShortcut(event) && !isTyping(event.target) && !event.target.closest("select, dialog");
  if (!free || keyOf(event) !== "h" || event.repeat || document.querySelector("[aria-busy=true]")) return;
  if (!hidden) byId("hide").click();
  else if (!inWord) showing = setTimeout(() => byId("hide").click(), ALONE_MS);
}, true);
