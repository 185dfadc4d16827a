// Put before easel.js and pointer.js: tells the kernel about input, without a backlog at either end.
//
// Input goes in traits, because ipywidgets keeps one update in flight and merges those that wait.
// It also waits until the canvases have painted what they have been sent, for a slow browser.

const painters = (globalThis.cnnExplorablePainters ??= new Set()); // ipycanvas's manager models

function reporter(model) {
  let waiting = null;
  return {
    latest: (name) => (waiting && name in waiting ? waiting[name] : model.get(name)),
    async report(name, value) {
      const first = !waiting;
      waiting = { ...waiting, [name]: value };
      if (!first) return;
      await Promise.allSettled([...painters].map((painter) => painter.currentProcessing));
      const traits = Object.entries(waiting);
      waiting = null;
      for (const trait of traits) model.set(...trait);
      model.save_changes();
    },
  };
}

