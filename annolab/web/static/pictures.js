// Images and recordings, and the drawings on them.

const all = (selector, within) => [...within.querySelectorAll(selector)];

// A drawing covers only as much as was drawn, until the size of what it lies on is known.
function fit({ target }) {
  const whole = [target.naturalWidth ?? target.duration, target.naturalHeight];
  for (const drawing of all("[data-extent]", target.closest(".media") ?? target)) {
    const [width, height] = drawing.dataset.extent.split(" ").map((size, at) => size / whole[at]);
    drawing.style.width = `${100 * (height ? width : Math.min(width, 1))}%`;
    if (height) drawing.style.height = `${100 * height}%`;
  }
}

export function showPictures(screen) {
  screen.addEventListener("load", fit, true);
  screen.addEventListener("loadedmetadata", fit, true);
  screen.addEventListener("change", ({ target }) => {
    const layer = target.dataset.shows;
    if (!layer) return;
    for (const shape of all(`[data-layer="${layer}"]`, target.closest(".picker"))) {
      shape.classList.toggle("off", !target.checked);
    }
  });
  screen.addEventListener("click", ({ target }) => {
    const start = target.closest("[data-start]")?.dataset.start;
    const player = start && target.closest(".media")?.querySelector("audio, video");
    if (player) player.currentTime = Number(start);
    if (!target.dataset.remote) return;
    const frame = document.createElement("iframe");
    Object.assign(frame, { src: target.dataset.remote, className: target.dataset.type });
    frame.title = `Remote ${target.dataset.type}`;
    target.replaceWith(frame);
  });
}
