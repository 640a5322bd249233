// What only the window can do: keep the address current, enlarge the type, and save files and images.
export function render({model}) {
  model.on(["query", "dark"], () => {
    const query = new URLSearchParams(model.query ?? location.search)
    if (model.dark) query.set("theme", "dark")
    else query.delete("theme")
    // Replacing keeps the Back button from stepping through every move of a slider. The state has the run's token.
    history.replaceState(history.state, "", location.pathname + (query.size ? `?${query}` : ""))
  })
  model.on("type_scale", () => {
    document.documentElement.style.setProperty("--type", model.type_scale)
    document.documentElement.style.setProperty("--captions", model.type_scale > 1 ? "none" : "block")
  })
  model.on("msg:custom", ({name, content}) => saveFile(name, new Blob([content], {type: "application/octet-stream"})))
  markServerModelsAsKnown(Bokeh.documents[0])
  refitPlots()
  ignoreLongPresses()
  document.addEventListener("click", (event) => {
    const button = event.composedPath().find((node) => node.dataset?.saves)
    if (button) saveImage(button, button.dataset.keyed ? model.key : [])
  })
}

// BokehJS counts a model from the server as its own new one until it next makes a patch. A click on a button that
// has just arrived would send a copy of the button, and the server would warn "reference already known".
// Making an empty patch, which is never sent, ends that.
function markServerModelsAsKnown(doc) {
  let queued = false
  doc.on_change((event) => {
    if (event.sync || queued) return
    queued = true
    queueMicrotask(() => { queued = false; doc.create_json_patch([]) })
  })
}

// When the sidebar folds, the page's layout notes each plot's new size before the plot's own observer fires. The
// plot then sees no change, and keeps its old canvas. So a plot whose canvas does not fill it is laid out again.
function refitPlots() {
  const plots = Bokeh.require("models/plots/plot_canvas").PlotView.prototype, resized = plots.after_resize
  plots.after_resize = function () {
    resized.call(this)
    const [box, canvas] = [this.bbox, this.canvas_view.bbox]
    if (box.width > 0 && (box.width != canvas.width || box.height != canvas.height)) this.compute_layout()
  }
}

// BokehJS takes a button that is held for 300 ms as a long press, and then ignores the drag or the click that
// follows. No plot here has a use for long presses, so they are made to take a day.
function ignoreLongPresses() {
  Bokeh.require("core/ui_gestures").UIGestures.press_threshold = 24 * 60 * 60 * 1000
}

function saveFile(name, blob) {
  const href = URL.createObjectURL(blob)
  Object.assign(document.createElement("a"), {href, download: name}).click()
  setTimeout(() => URL.revokeObjectURL(href), 60_000)  // The browser reads the file some time after the click.
}

// Plots are transparent, so they go on the theme's own background, under their title and above the labels' key.
function saveImage(button, key) {
  const [MARGIN, LINE] = [12, 22]
  const views = button.dataset.saves.split(" ")
    .map((name) => Bokeh.documents[0].get_model_by_name(name))
    .filter((plot) => plot.visible)
    .map((plot) => Bokeh.index.find_one(plot))
  const boxes = views.map((view) => view.el.getBoundingClientRect())
  const title = button.parentNode.querySelector("h2"), look = getComputedStyle(title)
  const canvas = document.createElement("canvas"), pen = canvas.getContext("2d")
  const [width, height] = [boxes.at(-1).right - boxes[0].left, boxes[0].height]
  canvas.width = devicePixelRatio * (width + 2 * MARGIN)
  canvas.height = devicePixelRatio * (height + 2 * MARGIN + LINE * (1 + key.length))
  pen.scale(devicePixelRatio, devicePixelRatio)
  pen.fillStyle = look.getPropertyValue("--panel-surface-color")
  pen.fillRect(0, 0, canvas.width, canvas.height)
  pen.translate(MARGIN, MARGIN)

  const write = (text, x, y, colour, weight) => {
    Object.assign(pen, {fillStyle: colour, font: `${weight} 14px ${look.fontFamily}`, textBaseline: "top"})
    pen.fillText(text, x, y, width - x)
  }
  write(title.textContent, 0, 0, look.color, "bold")
  views.forEach((view, i) => {
    pen.drawImage(view.export("png", true).canvas, boxes[i].left - boxes[0].left, LINE, boxes[i].width, height)
  })
  key.forEach(([symbol, colour, label], i) => {
    write(symbol, 0, height + LINE * (i + 1), colour, "normal")
    write(label, LINE, height + LINE * (i + 1), look.color, "normal")
  })
  canvas.toBlob((blob) => saveFile(`dpscope-${views[0].model.name}.png`, blob))
}
