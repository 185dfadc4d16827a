// Lies over a canvas and reports the pointer, taps and keys. The wheel and Tab stay the page's.

const KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Enter", "Escape"];
const LEAST_DRAG = 4; // pixels; less is a click

function render({ model, el, signal }) {
  el.className += " cx-pointer";
  el.tabIndex = 0;
  el.setAttribute("role", "application");
  el.setAttribute("aria-label", model.get("label"));
  el.dataset.lmSuppressShortcuts = "true"; // or the arrow keys would change notebook cells

  const place = (event) => {
    const box = el.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  };
  const { report } = reporter(model, signal);
  const painter = model.get("painter"); // empty where there is no canvas beneath
  if (painter) model.widget_manager.get_model(painter).then((found) => painters.add(found));

  let press = null; // where the pointer went down, and whether it has moved since
  el.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    press = { start: place(event), x: event.clientX, y: event.clientY, dragged: false };
    el.setPointerCapture(event.pointerId);
  });
  el.addEventListener("pointermove", (event) => {
    if (press && event.buttons) {
      press.dragged ||= Math.hypot(event.clientX - press.x, event.clientY - press.y) > LEAST_DRAG;
      if (press.dragged) return report("drag", [press.start, place(event)]);
    }
    if (event.pointerType !== "touch") report("point", place(event));
  });
  el.addEventListener("pointerleave", () => report("point", null));
  el.addEventListener("click", (event) => {
    el.focus({ preventScroll: true });
    if (!press?.dragged) model.send({ click: place(event) });
    press = null;
  });
  el.addEventListener("keydown", (event) => {
    if (!KEYS.includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    model.send({ key: event.key });
  });
  model.on("msg:custom", (number) => model.send({ received: number }));
  model.send({ shown: true }); // a reloaded page has a blank canvas

  const resized = new ResizeObserver(() => el.clientWidth && report("width", el.clientWidth));
  resized.observe(el);
  return () => resized.disconnect();
}

export default { render };
