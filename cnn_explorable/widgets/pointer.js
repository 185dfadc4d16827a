// Lies over a canvas and reports the pointer, taps and keys. The wheel and Tab stay the page's.
//
// `point` is a trait, not a message, because ipywidgets keeps one trait update in flight and
// merges those that wait: the newest wins, and there is never a backlog.

const KEYS = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Escape"];

function render({ model, el }) {
  el.className += " cx-pointer";
  el.tabIndex = 0;
  el.setAttribute("role", "application");
  el.setAttribute("aria-label", model.get("label"));
  el.dataset.lmSuppressShortcuts = "true"; // or the arrow keys would change notebook cells

  const place = (event) => {
    const box = el.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  };
  const point = (value) => {
    model.set("point", value);
    model.save_changes();
  };
  el.addEventListener("pointermove", (event) => event.pointerType !== "touch" && point(place(event)));
  el.addEventListener("pointerleave", () => point(null));
  el.addEventListener("click", (event) => {
    el.focus({ preventScroll: true });
    model.send({ click: place(event) });
  });
  el.addEventListener("keydown", (event) => {
    if (!KEYS.includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    model.send({ key: event.key });
  });
  model.send({ shown: true }); // a reloaded page has a blank canvas

  const resized = new ResizeObserver(() => {
    model.set("width", el.clientWidth || model.get("width")); // 0 while it is out of sight
    model.save_changes();
  });
  resized.observe(el);
  return () => resized.disconnect();
}

export default { render };
