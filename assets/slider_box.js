// A number box and a slider for one value. The server checks the value, so that every refusal reads alike.
export function render({model, el: root}) {
  root.innerHTML = `<label for="box"></label><input id="box" type="text" inputmode="decimal">
    <input type="range" step="any"><small><span></span> <button type="button">Unset</button></small>`
  const [label, box, slider, note] = root.children
  const [hint, unset] = note.children
  const [toSlider, fromSlider] = model.log ? [Math.log10, (x) => 10 ** x] : [(x) => x, (x) => x]
  const dragged = () => {
    const value = Number(fromSlider(slider.valueAsNumber).toPrecision(2))
    return model.integer ? Math.round(value) : value
  }

  label.textContent = model.label
  unset.ariaLabel = `Unset ${model.label}`
  slider.ariaLabel = `${model.label}, slider`
  slider.hidden = model.span == null
  if (model.span != null) [slider.min, slider.max] = model.span.map(toSlider)

  const fill = () => {
    const share = (slider.valueAsNumber - slider.min) / (slider.max - slider.min)
    slider.style.setProperty("--filled", `${100 * share}%`)
  }
  const show = () => {
    box.value = model.value ?? ""
    slider.value = model.value == null || (model.log && model.value <= 0) ? slider.min : toSlider(model.value)
    hint.textContent = model.hint
    hint.role = null
    box.placeholder = model.placeholder
    unset.hidden = model.disabled || !model.can_unset
    root.classList.toggle("empty", model.value == null)
    box.disabled = slider.disabled = model.disabled
    root.classList.toggle("disabled", model.disabled)
    fill()
  }
  slider.oninput = () => { box.value = dragged(); fill() }
  slider.onchange = () => { model.value = dragged() }
  box.onchange = () => {
    const text = box.value.trim(), typed = text === "" ? null : toNumber(text)
    const understood = typed == null || Number.isFinite(typed)
    if (understood) model.value = typed
    show()
    if (!understood) Object.assign(hint, {role: "alert", textContent: `“${text}” is not a number.`})
  }
  unset.onclick = () => { model.value = null }
  model.on(["value", "disabled", "placeholder", "can_unset"], show)
  show()
}

// Commas or spaces between groups of three digits mark thousands, as on the page. Any other comma is a decimal point.
function toNumber(text) {
  const grouped = /^[1-9]\d{0,2}([,\s]\d{3})+(\.\d*)?$/.test(text)
  return Number(grouped ? text.replace(/[,\s]/g, "") : text.replace(",", "."))
}
