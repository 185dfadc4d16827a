"""Draw a character, and watch a convolutional network read it.

Each name loads on first use, so that `import cnn_explorable` does not wait for JAX or Jupyter.
"""

import lazy_loader

from cnn_explorable.ipython import set_up

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
set_up()
