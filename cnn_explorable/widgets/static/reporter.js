// Put before pad.js and pointer.js: tells the kernel about input, in order and with no backlog.
//
// One report is in flight at a time, and what happens meanwhile is merged into the next. That one
// also waits until the canvases have painted what they have been sent, for a slow browser.

const painters = (globalThis.cnnExplorablePainters ??= new Set()); // ipycanvas's manager models

function reporter(model, signal) {
  let waiting = null;
  let inFlight = null;

  function send() {
    const traits = (inFlight = waiting);
    if (!traits) return;
    waiting = null;
    async function status({ content }) {
      if (content.execution_state !== "idle") return;
      await Promise.allSettled([...painters].map((painter) => painter.currentProcessing));
      if (inFlight === traits) send();
    }
    model.send({ traits }, { iopub: { status } });
    for (const trait of Object.entries(traits)) model.set(...trait);
  }

  // Any widget sends a click or a key at once, so what waits must go first. This also starts
  // the reports again if a reply got lost.
  for (const kind of ["pointerdown", "keydown"]) {
    addEventListener(kind, send, { capture: true, signal });
  }
  return {
    latest: (name) => (waiting && name in waiting ? waiting[name] : model.get(name)),
    report(name, value) {
      waiting = { ...waiting, [name]: value };
      if (!inFlight) send();
    },
  };
}

