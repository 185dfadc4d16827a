// A button that sends a file in parts: Jupyter closes the connection on a message over 10 MiB,
// which rules out ipywidgets' FileUpload for a letter network or a large photo.

const PART = 1 << 20;

function render({ model, el }) {
  el.classList.add("cx-parts");
  el.innerHTML = `<button></button><input type="file" hidden>`;
  const [button, picker] = el.children;
  const ready = () => (button.textContent = model.get("label"));
  ready();
  model.on("msg:custom", ready); // the kernel has the whole file
  picker.accept = model.get("accept");
  button.onclick = () => picker.click();
  picker.onchange = async () => {
    const [file] = picker.files;
    if (!file) return;
    const { name, size } = file;
    button.textContent = "Wait…";
    const bytes = size > model.get("limit") ? new ArrayBuffer(0) : await file.arrayBuffer();
    picker.value = ""; // so that the same file can be chosen again
    let start = 0;
    do {
      const last = start + PART >= bytes.byteLength;
      model.send({ name, size, start, last }, undefined, [bytes.slice(start, start + PART)]);
    } while ((start += PART) < bytes.byteLength);
  };
}

export default { render };
