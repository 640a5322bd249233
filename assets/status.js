// The status line. It writes text nodes in place, so a frame costs no layout and no text becomes markup.
export function render({model, el: root}) {
  root.innerHTML = `<div class="run"><b data-field="state"></b><span data-field="iteration"></span>
      <progress aria-label="Progress"></progress><span data-field="length"></span></div>
    <div class="figure patient"><b data-field="patient"></b><span>patient</span></div>
    <div class="figure"><b data-field="rate"></b><span>iterations/s</span></div>
    <div class="figure"><b data-field="clusters"></b><span data-field="counted"></span></div>
    <b class="verdict" data-field="verdict"></b><span class="advice" data-field="advice"></span>`

  let trouble = null
  const show = () => {
    const fields = {...model.fields, ...(trouble && {state: trouble, rate: "–", iteration: "", verdict: "", advice: ""})}
    for (const field of root.querySelectorAll("[data-field]")) {
      field.textContent = field.title = fields[field.dataset.field] ?? ""
    }
    root.querySelector("progress").value = fields.progress ?? 0
    root.dataset.verdict = fields.verdict ?? ""
    dim(Boolean(fields.stale || trouble))
  }
  // The Connection says this when the server has gone, since the server cannot.
  addEventListener("dpscope-trouble", (event) => { trouble = event.detail; show() })
  model.on("fields", show)
  // The second animation frame follows the paint. A hidden tab gets neither, so it is sent next to nothing.
  const echo = () => { model.painted = model.fields.frame }
  model.on("fields", () => requestAnimationFrame(() => requestAnimationFrame(echo)))
  show()
}

// Setting a variable on the root restyles the whole page, so it is done only on a change.
function dim(stale) {
  const style = document.documentElement.style, opacity = stale ? "0.3" : ""
  if (style.getPropertyValue("--tabs-opacity") !== opacity) style.setProperty("--tabs-opacity", opacity)
}
