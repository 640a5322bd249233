// A button that sends the files chosen with it, or dropped on it, to the server.
const PIECE_BYTES = 4 * 2 ** 20

export function render({model, el: root}) {
  root.innerHTML = `<label><svg viewBox="0 0 16 16"><path d="M8 10V2M4.5 5 8 1.5 11.5 5M3 13.5h10"/></svg>
    <span></span><input type="file"></label><small role="alert" hidden></small>`
  const [button, problem] = root.children
  const [, caption, input] = button.children
  input.multiple = model.multiple
  let sent = model.batches, reading = 0
  const sending = () => reading > 0 || sent > model.batches
  const show = () => { caption.textContent = sending() ? "Sending…" : model.label }

  const send = async (files) => {
    if (!files.length) return
    reading += 1
    problem.hidden = true
    show()
    try {
      const pieces = await Promise.all(files.slice(0, model.multiple ? undefined : 1).flatMap(readPieces))
      sent += 1
      pieces.forEach((piece, number) => model.send_msg({batch: sent, pieces: pieces.length, number, ...piece}))
    } catch (error) {
      Object.assign(problem, {textContent: error.message, hidden: false})
    }
    reading -= 1
    show()
  }
  input.onchange = () => {
    send([...input.files])
    input.value = ""  // Choosing the same file again must count as a change.
  }
  const hover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return
    event.preventDefault()
    event.stopPropagation()
    // A dialog has buttons of its own. A file that misses them must not replace the data behind it.
    const missed = event.currentTarget === window && event.composedPath().some((node) => node.role === "dialog")
    button.classList.toggle("ready", event.type === "dragover" && !missed)
    if (event.type === "drop" && !missed) send([...event.dataTransfer.files])
  }
  for (const target of model.whole_page ? [button, window] : [button]) {
    target.ondragover = target.ondragleave = target.ondrop = hover
  }
  // The Connection asks this before the tab is left.
  addEventListener("dpscope-leaving", (event) => { if (sending()) event.preventDefault() })
  model.on(["label", "batches"], show)
  show()
}

// An empty file has one piece too, so that the server hears of it.
function readPieces(file) {
  return Array.from({length: Math.ceil(file.size / PIECE_BYTES) || 1}, (_, i) =>
    file.slice(i * PIECE_BYTES, (i + 1) * PIECE_BYTES).arrayBuffer().then(
      (content) => ({name: file.name, content}),
      () => { throw new Error(`${file.name} cannot be read. If it is a folder, give the files in it.`) },
    ))
}
