// The status line. It writes text nodes in place, so a frame costs no layout and no text becomes markup.
export function render({model, el: root}) {
  root.innerHTML = `<div class="run"><b data-field="state"></b><span data-field="iteration"></span>
      <progress aria-label="Progress"></progress></div>
    <div class="figure"><b data-field="rate"></b><span>iterations/s</span></div>
    <div class="figure"><b data-field="clusters"></b><span>clusters now</span></div>
    <b class="verdict" data-field="verdict"></b><span class="advice" data-field="advice"></span>`

  const show = () => {
    for (const field of root.querySelectorAll("[data-field]")) {
      field.textContent = field.title = model.fields[field.dataset.field] ?? ""
    }
    root.querySelector("progress").value = model.fields.progress ?? 0
    root.dataset.verdict = model.fields.verdict ?? ""
  }
  model.on("fields", show)
  // The second animation frame follows the paint. A hidden tab gets neither, so it is sent next to nothing.
  const echo = () => { model.painted = model.fields.frame }
  model.on("fields", () => requestAnimationFrame(() => requestAnimationFrame(echo)))
  show()
}
