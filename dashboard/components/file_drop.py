"""A button that takes files, and a list of those taken.

The Material file input says nothing of an empty file, ignores the same file for two seconds, and takes drops
only on itself.
"""

from collections import defaultdict
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, ClassVar

import panel as pn
import param
from panel.custom import JSComponent

from dashboard.components.theme import ASSETS
from sampler.formats.text.source import Upload

CSS = (ASSETS / "files.css").read_text(encoding="utf-8")


class FileDrop(JSComponent):
    label = param.String()
    multiple = param.Boolean()
    whole_page = param.Boolean(doc="Also take files that are dropped anywhere else on the page.")
    batches = param.Integer(
        doc="How many times files have arrived, so that the browser knows when they have."
    )

    _esm = (ASSETS / "file_drop.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [CSS]

    def __init__(self, receive: Callable[[list[Upload]], Coroutine], **options: Any) -> None:
        super().__init__(**{"sizing_mode": "stretch_width", "margin": (4, 0)} | options)
        self._receive = receive
        self._pieces: dict[int, list[dict[str, Any]]] = defaultdict(list)

    def _handle_msg(self, piece: dict[str, Any]) -> None:
        """Files come in pieces that fit a message, and Panel may hand those over out of order."""
        batch = piece["batch"]
        self._pieces[batch].append(piece)
        if len(self._pieces[batch]) < piece["pieces"]:
            return
        contents: dict[str, list[bytes]] = defaultdict(list)
        for each in sorted(self._pieces.pop(batch), key=lambda each: each["number"]):
            contents[each["name"]].append(bytes(each["content"]))
        self.batches += 1
        uploads = [Upload(name, b"".join(parts)) for name, parts in contents.items()]
        pn.state.execute(partial(self._receive, uploads))


class FileList(JSComponent):
    """Each file has a button that removes it. `keep` is told the names of those that are to stay."""

    files = param.List(doc="Each file's name, and whether the run is using it.")

    _esm = (ASSETS / "file_list.js").read_text(encoding="utf-8")
    _stylesheets: ClassVar = [CSS]

    def __init__(self, keep: Callable[[list[str]], Coroutine]) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0)
        self._keep = keep

    def _handle_msg(self, message: dict[str, list[str]]) -> None:
        pn.state.execute(
            partial(self._keep, [name for name, _ in self.files if name not in message["remove"]])
        )
