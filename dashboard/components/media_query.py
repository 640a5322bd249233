"""What the server needs to know of the window's size, for choices that CSS cannot make."""

import param
from panel.custom import JSComponent


class MediaQuery(JSComponent):
    """An invisible component that says whether the window meets a CSS media query."""

    query = param.String()
    matches = param.Boolean()

    _esm = """
    export function render({model}) {
      const media = matchMedia(model.query)
      media.onchange = () => { model.matches = media.matches }
      media.onchange()
      model.on("remove", () => { media.onchange = null })
    }"""
