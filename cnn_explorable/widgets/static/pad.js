// The pad. It inks by itself, so the pen never waits for the kernel.

const UNITS = 1000; // the pad's height; it is `aspect` times as wide
const LEAST_MOVE = 5;
const ERASER = 60; // its radius
const PEN_ERASER = 5; // the button that a stylus reports for its blunt end

// The strokes, cut where they pass within the eraser's reach of (x, y).
function erased(strokes, x, y) {
  const near = (point) => Math.hypot(point[0] - x, point[1] - y) < ERASER;
  return strokes.flatMap((stroke) => {
    const parts = [[]];
    const points = stroke.flatMap((to, n) => between(stroke[n - 1] ?? to, to));
    for (const point of points) near(point) ? parts.push([]) : parts.at(-1).push(point);
    return parts.length > 1 ? parts.filter((part) => part.length) : [stroke];
  });
}

// Points up to `to`, close enough together that the eraser cannot slip between them.
function between(from, to) {
  const count = Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1]) / (ERASER / 3)) || 1;
  const at = (share) => from.map((start, axis) => Math.round(start + (to[axis] - start) * share));
  return Array.from({ length: count }, (_, n) => at((n + 1) / count));
}

function render({ model, el }) {
  el.classList.add("cx-parts");
  el.innerHTML = `
    <div class="cx-title"><b></b><button aria-pressed="false">Eraser</button></div>
    <div class="cx-paper"><canvas role="img"></canvas><span>Draw here</span></div>
    <button>Clear</button><button>Undo</button><button>Example</button>`;
  const [canvas, hint] = el.querySelectorAll("canvas, span");
  const [eraser, clear, undo, example] = el.querySelectorAll("button");
  const aspect = model.get("aspect");
  canvas.style.aspectRatio = aspect;
  const earlier = []; // pages that Undo goes back to
  let pen = null; // while it is down: {id, erasing, strokes, stroke}

  const removed = new AbortController();
  const { latest, report } = reporter(model, removed.signal);
  const page = () => latest("page");
  let shown = page();
  const turnTo = (next) => {
    report("page", (shown = next));
    paint();
  };

  function paint() {
    const side = Math.round((canvas.clientWidth / aspect) * Math.max(devicePixelRatio, 2));
    if (canvas.height !== side) [canvas.width, canvas.height] = [side * aspect, side];
    const ink = canvas.getContext("2d");
    ink.setTransform(side / UNITS, 0, 0, side / UNITS, 0, 0);
    ink.clearRect(0, 0, UNITS * aspect, UNITS);
    ink.lineWidth = UNITS * model.get("pen_width");
    ink.lineCap = ink.lineJoin = "round";
    ink.strokeStyle = "#1b2230"; // in a dark theme, CSS inverts the canvas
    ink.beginPath();
    for (const stroke of page().strokes) {
      ink.moveTo(stroke[0][0] + 0.01, stroke[0][1]); // or a lone dot would not show
      for (const [x, y] of stroke) ink.lineTo(x, y);
    }
    ink.stroke();
    hint.hidden = page().strokes.length > 0;
  }

  function follow(event) {
    const box = canvas.getBoundingClientRect();
    const moves = event.getCoalescedEvents?.() ?? [];
    for (const move of moves.length ? moves : [event]) {
      const x = Math.round(((move.clientX - box.left) / box.width) * UNITS * aspect);
      const y = Math.round(((move.clientY - box.top) / box.height) * UNITS);
      const last = pen.stroke?.at(-1);
      if (Math.min(x, y) < 0 || Math.max(x / aspect, y) > UNITS) {
        pen.stroke = null; // off the paper the pen leaves no ink; back on it, a new stroke
      } else if (pen.erasing) {
        for (const at of between(last ?? [x, y], [x, y])) pen.strokes = erased(pen.strokes, ...at);
        pen.stroke = [[x, y]];
      } else if (!last) {
        pen.strokes.push((pen.stroke = [[x, y]]));
      } else if (Math.hypot(x - last[0], y - last[1]) >= LEAST_MOVE) {
        pen.stroke.push([x, y]);
      }
    }
    turnTo({ strokes: pen.strokes.map((stroke) => [...stroke]), sample: false });
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (pen || ![0, PEN_ERASER].includes(event.button)) return; // a palm, or the right button
    event.preventDefault();
    canvas.setPointerCapture(event.pointerId);
    earlier.push(page());
    const erasing = eraser.ariaPressed === "true" || event.button === PEN_ERASER;
    const strokes = page().sample && !erasing ? [] : [...page().strokes];
    pen = { id: event.pointerId, erasing, strokes, stroke: null };
    follow(event);
  });
  canvas.addEventListener("pointermove", (event) => pen?.id === event.pointerId && follow(event));
  canvas.addEventListener("lostpointercapture", (event) => {
    if (pen?.id === event.pointerId) pen = null;
  });

  eraser.onclick = () => (eraser.ariaPressed = eraser.ariaPressed !== "true");
  clear.onclick = () => {
    eraser.ariaPressed = false;
    if (page().strokes.length) earlier.push(page());
    turnTo({ strokes: [], sample: false });
  };
  undo.onclick = () => {
    const { strokes, sample } = page(); // after a reload, only the strokes are left to go by
    const last = earlier.pop() ?? { strokes: sample ? [] : strokes.slice(0, -1), sample: false };
    turnTo(last.strokes.length ? last : { strokes: [], sample: false }); // a photo cannot return
  };
  example.onclick = () => report("examples_asked", latest("examples_asked") + 1);

  // When the kernel puts something over the learner's own drawing, Undo brings it back.
  model.on("change:page", () => {
    if (page() === shown) return;
    if (page().sample && !shown.sample && shown.strokes.length) earlier.push(shown);
    shown = page();
    paint();
  });
  const name = () => (el.querySelector("b").textContent = canvas.ariaLabel = model.get("title"));
  model.on("change:title", name);
  name();
  const resized = new ResizeObserver(paint);
  resized.observe(canvas);
  return () => (resized.disconnect(), removed.abort());
}

export default { render };
