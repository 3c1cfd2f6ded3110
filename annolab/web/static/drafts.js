// What has been chosen or typed for a question and not yet saved. It outlasts the page.

import { all, hidden, isTyping } from "./page.js";

export const kept = {
  name: (name) => `${document.body.dataset.room} ${name}`,
  get: (name) => JSON.parse(sessionStorage.getItem(kept.name(name))),
  set: (name, value) => sessionStorage.setItem(kept.name(name), JSON.stringify(value)),
};

const RIVALS = { category: ["none"], none: ["category", "other"], other: ["none"] };
const inputs = (question, part) => all(`[data-part${part ? `=${part}` : ""}]`, question);
const nameOf = (question) => `${question.dataset.question} ${question.closest(".card")?.dataset.object}`;

function values(question, part) {
  const own = inputs(question, part);
  return own.filter((input) => (isTyping(input) ? input.value : input.checked)).map((i) => i.value);
}

function changedParts(question) {
  const differs = (i) => (isTyping(i) ? i.value !== i.defaultValue : i.checked !== i.defaultChecked);
  return [...new Set(inputs(question).filter(differs).map((input) => input.dataset.part))];
}

function fill(question, part, given) {
  for (const input of inputs(question, part)) {
    if (isTyping(input)) input.value = given[0] ?? "";
    else input.checked = given.includes(input.value);
  }
}

// Only what was changed is sent, so a reason that is shown without its names stays whole.
export function changes(question) {
  const found = {};
  const parts = changedParts(question);
  // What was ticked beforehand is not stored yet, and goes with any change.
  if (parts.length && "agreed" in question.dataset) parts.push("category");
  for (const part of parts) {
    if (!(part in RIVALS)) found[part] = values(question, part)[0] ?? "";
    else {
      const answer = [...values(question, "category"), ...values(question, "other")];
      found.category = answer.length || values(question, "none").length ? answer : null;
    }
  }
  return found;
}

// The ruling that stood when the draft was begun, which is all that it may replace unasked.
export const seen = (question) => kept.get(nameOf(question))?.seen ?? Number(question.dataset.seen);

export const forget = (question) => kept.set(nameOf(question), null);

export function restore(question) {
  const draft = kept.get(nameOf(question));
  for (const [part, given] of Object.entries(draft?.parts ?? {})) {
    fill(question, part, given);
    // What was typed while names were shown may hold one.
    for (const input of inputs(question, part)) input.classList.toggle("veiled", hidden && draft.named);
  }
  remember(question);
}

// Skip logic: whether what is chosen for a question is none of the categories that lead on.
function rulesOut([id, leading]) {
  const [parent] = all(`.asked[data-question="${id}"]`);
  const chosen = parent ? values(parent, "category") : [];
  const answered = chosen.length > 0 || (parent && values(parent, "none").length > 0);
  return answered && !chosen.some((one) => leading.includes(one));
}

export function remember(question, input) {
  const part = input?.dataset.part;
  if (part in RIVALS && values(question, part).length) {
    const single = !inputs(question, "none").length;
    const rivals = single ? [part === "other" ? "category" : "other"] : RIVALS[part];
    for (const rival of rivals) fill(question, rival, []);
  }
  const changed = changedParts(question).map((name) => [name, values(question, name)]);
  const named = !hidden || kept.get(nameOf(question))?.named === true;
  const draft = { seen: seen(question), parts: Object.fromEntries(changed), named };
  kept.set(nameOf(question), changed.length ? draft : null);

  for (const one of all("[data-only-if]")) one.inert = JSON.parse(one.dataset.onlyIf).some(rulesOut);
  for (const radio of all("[type=radio]", question)) radio.wasChecked = radio.checked;
  const chosen = values(question, "category");
  for (const mark of all(`.picker[data-question="${question.dataset.question}"] [data-pick]`)) {
    mark.classList.toggle("picked", chosen.includes(mark.dataset.pick));
  }
}
