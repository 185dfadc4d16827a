// Put before pad.js and pointer.js: tells the kernel about input, in order and with no backlog.
//
// One report is in flight at a time, and what happens meanwhile is merged into the next. That one
// also waits until the canvases have painted what they have been sent, for a slow browser.

const painters = (globalThis.cnnExplorablePainters ??= new Set()); // ipycanvas's manager models

function reporter(model, signal) {
  let waiting = null;
  let inFlight = null;
  const unanswered = new Map();

  // Ends once the kernel has dealt with the message. Its "idle" would not do: Colab fakes that.
  function tell(message) {
    const id = Math.random();
    model.send({ ...message, id });
    return new Promise((done) => unanswered.set(id, done));
  }
  model.on("msg:custom", ({ done }) => {
    unanswered.get(done)?.();
    unanswered.delete(done);
  });

  async function send() {
    const traits = (inFlight = waiting);
    if (!traits) return;
    waiting = null;
    const answered = tell({ traits });
    for (const trait of Object.entries(traits)) model.set(...trait);
    await answered;
    await Promise.allSettled([...painters].map((painter) => painter.currentProcessing));
    if (inFlight === traits) send();
  }

  // Any widget sends a click or a key at once, so what waits must go first. This also starts
  // the reports again if a reply got lost.
  for (const kind of ["pointerdown", "keydown"]) {
    addEventListener(kind, send, { capture: true, signal });
  }
  return {
    tell,
    latest: (name) => (waiting && name in waiting ? waiting[name] : model.get(name)),
    report(name, value) {
      waiting = { ...waiting, [name]: value };
      if (!inFlight) send();
    },
  };
}

