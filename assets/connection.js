// The tab's tie to its run. It holds the run's token, says when the server has gone, and comes back when it can.
const SILENT_SECONDS = 8
const PROBE_SECONDS = 4
const RETRY_MS = 2000
const BETWEEN_RETURNS_MS = 30000
const TEXTS = {
  lost: ["Connection lost", `The plots and numbers are no longer live. This page will return to its run once the server can be
    reached. If the server was stopped, start it again: the run has ended with it.`],
  silent: ["No answer", "The server has not answered for a while, so the plots and numbers may be out of date."],
}

export function render({model, el: root}) {
  root.innerHTML = `<dialog role="alertdialog" aria-labelledby="title"><b id="title"></b><p></p><button>Reload</button></dialog>`
  const dialog = root.firstChild, [title, words, reload] = dialog.children
  reload.onclick = () => location.reload()
  dialog.oncancel = (event) => event.preventDefault()

  // The history's state stays with the tab through a reload, and is no part of a copied link.
  const remember = (state) => history.replaceState({...history.state, ...state}, "")
  model.on("token", () => remember({token: model.token}))
  model.brought = history.state?.token ?? ""

  let trouble = null, silence = 0
  const report = (now) => {
    if (trouble === now || trouble === "lost") return
    trouble = now
    dialog.close()
    dispatchEvent(new CustomEvent("dpscope-trouble", {detail: now && TEXTS[now][0]}))
    if (!now) return
    [title.textContent, words.textContent] = TEXTS[now]
    // A silent server may only be busy, and will then take the edits made meanwhile. A lost one takes none.
    if (now === "lost") dialog.showModal()
    else dialog.open = true
  }
  dialog.onclose = () => { if (trouble === "lost" && !dialog.open) dialog.showModal() }

  const comeBack = async () => {
    // A fault that breaks every new connection must not make the page reload without rest.
    const rested = Date.now() - (history.state?.returned ?? 0) > BETWEEN_RETURNS_MS
    if (rested && await serverAnswers()) {
      remember({returned: Date.now()})
      location.reload()
    } else setTimeout(comeBack, RETRY_MS)
  }
  const lose = () => {
    if (trouble !== "lost") setTimeout(comeBack, RETRY_MS)
    report("lost")
  }
  Bokeh.documents[0].on_event("connection_lost", lose)

  // Ticks are counted, not the clock, so that a tab that was asleep does not blame the server.
  setInterval(async () => {
    silence += 1
    if (silence >= SILENT_SECONDS) report("silent")
    // BokehJS reports no lost connection once the user has begun to leave, even if they then stay.
    if (silence % PROBE_SECONDS === 0 && trouble !== "lost" && !await serverAnswers()) lose()
  }, 1000)
  model.on("beats", () => { silence = 0; report(null) })

  addEventListener("beforeunload", (event) => {
    const safe = !model.too_large && dispatchEvent(new Event("dpscope-leaving", {cancelable: true}))
    if (!safe && trouble !== "lost") event.preventDefault()
  })
}

// A script is asked for, because asking for the page would make the server build one. A proxy answers 5xx for a dead server.
function serverAnswers() {
  const script = document.querySelector("script[src*='static/js/bokeh']")
  return fetch(script.src, {method: "HEAD", cache: "no-store"}).then((reply) => reply.status < 500, () => false)
}
