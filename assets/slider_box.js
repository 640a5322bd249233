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
  hint.textContent = model.hint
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
    slider.value = model.value == null ? slider.min : toSlider(model.value)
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
    const typed = box.value.trim() === "" ? null : Number(box.value)
    if (typed == null || Number.isFinite(typed)) model.value = typed
    show()
  }
  unset.onclick = () => { model.value = null }
  model.on(["value", "disabled", "placeholder", "can_unset"], show)
  show()
}
