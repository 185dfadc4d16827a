"""How the package's objects behave as a cell's output. It never imports IPython itself."""

import sys
from typing import Any

from cnn_explorable.ipython.cell_outputs import cell_outputs


def set_up() -> None:
    """Does nothing outside IPython."""
    if (ipython := sys.modules.get("IPython")) and (shell := ipython.get_ipython()):
        # By name, so that `networks` need not know `pictures`, nor be loaded yet.
        formatter = shell.display_formatter.mimebundle_formatter
        formatter.for_type_by_name("cnn_explorable.networks.network", "Network", _diagram)
        cell_outputs.follow(shell)


def _diagram(network: Any) -> tuple[dict[str, object], dict[str, object]]:
    from cnn_explorable.pictures.network.diagram import diagram
    from cnn_explorable.pictures.png import bundle, stacked

    return bundle(stacked([diagram(network.stages, network.finding)]))
