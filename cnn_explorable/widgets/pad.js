// The pad. It inks by itself, so the pen never waits for the kernel.
//
// All that it tells the kernel goes in traits: ipywidgets keeps one update in flight and merges
// those that wait, so the newest drawing wins and a click cannot overtake a stroke.

const UNITS = 1000; // a side of the pad
const LEAST_MOVE = 5;

function render({ model, el }) {
  el.classList.add("cx-parts");
  el.innerHTML = `
    <div class="cx-title"></div>
    <div class="cx-paper"><canvas role="img"></canvas><span>Draw here</span></div>
    <button>Clear</button><button>Undo</button><button>Example</button>`;
  const [canvas, hint] = el.querySelectorAll("canvas, span");
  const [clear, undo, example] = el.querySelectorAll("button");
  const earlier = []; // pages that Undo goes back to
  let pen = null; // while it is down: {id, strokes, stroke}

  const page = () => model.get("page");
  let shown = page();
  const set = (name, value) => {
    model.set(name, value);
    model.save_changes();
  };

  function paint() {
    const side = Math.round(canvas.clientWidth * Math.max(devicePixelRatio, 2));
    canvas.width = canvas.height = side; // which also wipes it
    const ink = canvas.getContext("2d");
    ink.scale(side / UNITS, side / UNITS);
    ink.lineWidth = UNITS * model.get("pen_width");
    ink.lineCap = ink.lineJoin = "round";
    ink.strokeStyle = getComputedStyle(canvas).color;
    ink.beginPath();
    for (const stroke of page().strokes) {
      ink.moveTo(stroke[0][0] + 0.01, stroke[0][1]); // or a lone dot would not show
      for (const [x, y] of stroke) ink.lineTo(x, y);
    }
    ink.stroke();
    hint.hidden = page().strokes.length > 0;
    el.querySelector(".cx-title").textContent = canvas.ariaLabel = model.get("title");
  }

  function follow(event) {
    const box = canvas.getBoundingClientRect();
    const moves = event.getCoalescedEvents?.() ?? [];
    for (const move of moves.length ? moves : [event]) {
      const x = Math.round(((move.clientX - box.left) / box.width) * UNITS);
      const y = Math.round(((move.clientY - box.top) / box.height) * UNITS);
      const last = pen.stroke?.at(-1);
      if (Math.min(x, y) < 0 || Math.max(x, y) > UNITS) {
        pen.stroke = null; // off the paper the pen leaves no ink; back on it, a new stroke
      } else if (!last) {
        pen.strokes.push((pen.stroke = [[x, y]]));
      } else if (Math.hypot(x - last[0], y - last[1]) >= LEAST_MOVE) {
        pen.stroke.push([x, y]);
      }
    }
    set("page", { strokes: pen.strokes.map((stroke) => [...stroke]), sample: false });
  }

  canvas.addEventListener("pointerdown", (event) => {
    if (pen || event.button !== 0) return; // a palm, a second finger or the right button
    event.preventDefault();
    canvas.setPointerCapture(event.pointerId);
    earlier.push(page());
    pen = { id: event.pointerId, strokes: page().sample ? [] : [...page().strokes], stroke: null };
    follow(event);
  });
  canvas.addEventListener("pointermove", (event) => pen?.id === event.pointerId && follow(event));
  canvas.addEventListener("lostpointercapture", (event) => {
    if (pen?.id === event.pointerId) pen = null;
  });

  clear.onclick = () => {
    if (page().strokes.length) earlier.push(page());
    set("page", { strokes: [], sample: false });
  };
  undo.onclick = () => {
    const { strokes, sample } = page(); // after a reload, only the strokes are left to go by
    shown = earlier.pop() ?? { strokes: sample ? [] : strokes.slice(0, -1), sample: false };
    if (!shown.strokes.length) shown = { strokes: [], sample: false }; // a photo cannot come back
    set("page", shown);
  };
  example.onclick = () => set("examples_asked", model.get("examples_asked") + 1);

  // When the kernel puts something over the learner's own drawing, Undo brings it back.
  model.on("change:page", () => {
    if (page().sample && !shown.sample && shown.strokes.length) earlier.push(shown);
    shown = page();
    paint();
  });
  model.on("change:title", paint);
  const resized = new ResizeObserver(paint);
  resized.observe(canvas);
  return () => resized.disconnect();
}

export default { render };
