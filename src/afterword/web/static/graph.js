// Pan and zoom, by moving the drawing's view box.
"use strict";

function steer(svg) {
  const STEP = 1.25, NEAREST = 0.2, FARTHEST = 2, DRAG_PIXELS = 4;
  const box = svg.viewBox.baseVal;
  const whole = { x: box.x, y: box.y, width: box.width, height: box.height };
  const place = (event) =>
    new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());

  function pan(x, y) {
    box.x += x;
    box.y += y;
  }

  function zoom(factor, about = { x: box.x + box.width / 2, y: box.y + box.height / 2 }) {
    const size = Math.min(Math.max(box.width / factor / whole.width, NEAREST), FARTHEST);
    const change = (size * whole.width) / box.width;
    pan((about.x - box.x) * (1 - change), (about.y - box.y) * (1 - change));
    box.width *= change;
    box.height *= change;
  }

  const keys = {
    "+": () => zoom(STEP),
    "=": () => zoom(STEP),
    "-": () => zoom(1 / STEP),
    0: () => Object.assign(box, whole),
    ArrowLeft: () => pan(-box.width / 10, 0),
    ArrowRight: () => pan(box.width / 10, 0),
    ArrowUp: () => pan(0, -box.height / 10),
    ArrowDown: () => pan(0, box.height / 10),
  };
  svg.addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    keys[event.key]();
  });
  for (const button of document.querySelectorAll("[data-key]")) {
    button.addEventListener("click", keys[button.dataset.key]);
  }
  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(STEP ** (-event.deltaY / 120), place(event));
  }, { passive: false });

  let held;
  svg.addEventListener("dragstart", (event) => event.preventDefault());
  svg.addEventListener("pointerdown", (event) => (held = { event, at: place(event) }));
  addEventListener("pointerup", () => (held = null));
  svg.addEventListener("pointermove", (event) => {
    if (!held || !event.buttons) return;
    const moved = Math.hypot(event.clientX - held.event.clientX, event.clientY - held.event.clientY);
    // Capturing takes the click away from the node, so it waits until this is plainly a drag.
    if (moved > DRAG_PIXELS) svg.setPointerCapture(event.pointerId);
    const now = place(event);
    if (svg.hasPointerCapture(event.pointerId)) pan(held.at.x - now.x, held.at.y - now.y);
  });
}

document.querySelectorAll("#graph").forEach(steer);
