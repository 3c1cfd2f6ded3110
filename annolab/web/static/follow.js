// Shows what the lead's screen shows.

import { showPictures } from "./pictures.js";

const PAUSE_MS = 700;
const [screen, message] = ["screen", "message"].map((id) => document.getElementById(id));
let version = "";

async function follow() {
  let state = "Following the lead";
  try {
    const shared = await (await fetch(`/followed?version=${version}`)).json();
    if (shared.html !== null) draw(shared.html);
    version = shared.version;
  } catch {
    state = "The meeting has ended, or cannot be reached";
  }
  if (message.textContent !== state) message.textContent = state;
  setTimeout(follow, PAUSE_MS);
}

function draw(html) {
  screen.innerHTML = html;
  for (const link of screen.querySelectorAll("a[href]:not([href^='#part'])")) link.removeAttribute("href");
  for (const choices of screen.querySelectorAll("fieldset")) choices.disabled = true;
  scrollTo(0, 0);
}

showPictures(screen);
follow();
