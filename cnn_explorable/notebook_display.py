"""Makes a network that ends a cell show as a diagram, without `networks` knowing `pictures`."""

import sys
from typing import Any


def show_networks_as_diagrams() -> None:
    """Does nothing outside IPython, which it does not import."""
    if (ipython := sys.modules.get("IPython")) and (shell := ipython.get_ipython()):
        formatter = shell.display_formatter.mimebundle_formatter
        formatter.for_type_by_name("cnn_explorable.networks.network", "Network", _diagram)


def _diagram(network: Any) -> tuple[dict[str, object], dict[str, object]]:
    from cnn_explorable.pictures.network.diagram import diagram
    from cnn_explorable.pictures.png import bundle, stacked

    return bundle(stacked([diagram(network.stages)]))
