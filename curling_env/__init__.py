"""An exact, fast reinforcement-learning environment for Table Curling.

Importing the package registers its Gymnasium environments. The public names are listed in
`__init__.pyi`, and each is loaded when first used.
"""

import lazy_loader as _lazy_loader

from curling_env.envs import registration as _registration
from curling_env.support import display as _display
from curling_env.support.version import __version__ as __version__

__getattr__, __dir__, __all__ = _lazy_loader.attach_stub(__name__, __file__)

_registration.register()
_display.register_painter("curling_env.rendering.pictures")
