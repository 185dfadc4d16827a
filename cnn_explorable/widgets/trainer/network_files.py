"""Buttons that take a network to the learner's computer and bring one back."""

import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import ipywidgets

from cnn_explorable.errors import InputError
from cnn_explorable.networks.importing.finding import ScalingUnknown
from cnn_explorable.networks.network import Network, load_network
from cnn_explorable.networks.storage import encode_network
from cnn_explorable.widgets.core.files import Upload, download_link
from cnn_explorable.widgets.core.state import State

_SUFFIXES = ".safetensors,.onnx,.keras,.h5,.hdf5,.zip,.json,.pt,.pth"
_UPLOAD_LIMIT = 250_000_000  # above the largest network that can be built


class NetworkFiles(ipywidgets.HBox):
    def __init__(self, state: State, on_network: Callable[[str, Network], None]) -> None:
        self._state, self._on_network = state, on_network
        download, self._link = ipywidgets.Button(description="Download"), ipywidgets.HTML()
        download.on_click(state.reported(self._offer))
        self.upload = Upload(
            state, self._open, label="Upload", accept=_SUFFIXES, limit=_UPLOAD_LIMIT
        )
        state.watch(self._withdraw, ["network", "stale"])
        super().__init__([download, self._link, self.upload])
        self.add_class("cx-row")

    def _offer(self, _: object) -> None:
        """Only a click in the browser can save a file, so the button makes a link to click."""
        self._state.check_current()
        self._link.value = download_link("network.safetensors", encode_network(self._state.network))

    def _withdraw(self, _: object) -> None:
        self._link.value = ""

    def _open(self, name: str, content: bytes) -> None:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / Path(name).name  # its own name, for the messages
            path.write_bytes(content)
            self._on_network(path.name, self._network_in(path))

    def _network_in(self, path: Path) -> Network:
        """A model from elsewhere is tried on the Trainer's data, and then on the starter sets."""
        with suppress(InputError):
            return load_network(path, data=self._state.data)
        try:
            return load_network(path)
        except ScalingUnknown as error:
            cure = f"To do so, open it in a cell: cx.load_network({path.name!r}, scaling=…)."
            raise InputError(f"{error} {cure}") from error
