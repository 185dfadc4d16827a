// Lies over a canvas and reports the pointer, taps and keys. The wheel and Tab stay the page's.

const LEAST_DRAG = 4; // pixels; less is a click

// ipycanvas would keep a blob for each image, and the browser 500 MB of them decoded.
async function putImageData([x, y], [png]) {
  const image = await createImageBitmap(new Blob([png]));
  this.ctx.drawImage(image, x, y);
  image.close();
}

function render({ model, el }) {
  el.className += " cx-pointer";
  el.tabIndex = 0;
  el.setAttribute("role", "application");
  el.setAttribute("aria-label", model.get("label"));

  const place = (event) => {
    const box = el.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  };
  const removed = new AbortController();
  const { report, tell } = reporter(model, removed.signal);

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
  el.addEventListener("keydown", async (event) => {
    const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (modified || !model.get("keys_used").includes(event.key)) return;
    event.preventDefault();
    event.stopPropagation();
    await tell({ key: event.key });
    await new Promise(requestAnimationFrame);
    el.parentElement?.querySelector(".cx-chosen")?.scrollIntoView({ block: "nearest" });
  });
  model.on("msg:custom", ({ receipt }) => receipt && model.send({ received: receipt }));

  // What the kernel must know to paint for this screen.
  function measure() {
    const card = el.closest(".cx-card");
    if (!el.clientWidth || !card) return;
    const { paddingLeft, colorScheme } = getComputedStyle(card);
    const room = Math.floor(card.clientWidth - 2 * parseFloat(paddingLeft));
    const dark = colorScheme === "dark";
    report("screen", { width: el.clientWidth, room, dark, density: devicePixelRatio });
    // ipycanvas puts its canvas in the Tab order, and then swallows every key.
    for (const canvas of card.querySelectorAll("canvas[tabindex]")) canvas.tabIndex = -1;
  }
  const resized = new ResizeObserver(measure);
  const themed = new MutationObserver(() => requestAnimationFrame(measure)); // hidden till then
  resized.observe(el);
  themed.observe(document.body, { attributeFilter: ["data-jp-theme-light"] });
  themed.observe(document.documentElement, { attributeFilter: ["theme"] }); // Colab's

  const ids = model.get("painter"); // empty where there is no canvas beneath
  Promise.all(ids.map((id) => model.widget_manager.get_model(id))).then(([manager, unseen]) => {
    if (manager) {
      painters.add(manager);
      removed.signal.addEventListener("abort", () => painters.delete(manager));
      unseen.putImageData = putImageData;
    }
    model.send({ shown: true }); // a reloaded page has a blank canvas
  });
  return () => (resized.disconnect(), themed.disconnect(), removed.abort());
}

export default { render };
