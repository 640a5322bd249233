// The files in hand. Their names are written as text nodes, so none becomes markup.
export function render({model, el: root}) {
  const make = (tag, properties, ...children) => {
    const element = Object.assign(document.createElement(tag), properties)
    element.append(...children)
    return element
  }
  const remover = (text, ariaLabel, remove) =>
    make("button", {ariaLabel, title: ariaLabel, onclick: () => model.send_msg({remove})}, text)
  const row = ([name, used]) => make(
    "li", {}, make("span", {title: name}, name), make("i", {}, used ? "" : "not in use"), remover("×", `Remove ${name}`, [name]),
  )
  const show = () => {
    const names = model.files.map(([name]) => name)
    root.replaceChildren(make("ul", {ariaLabel: "Files in hand"}, ...model.files.map(row)))
    if (names.length > 1) root.append(remover("Remove all", "Remove all", names))
  }
  model.on("files", show)
  show()
}
