"""`cached_property` without a lock.

Python 3.11's holds one lock for all instances of a class. Forms and emissions nest, so two threads can take two of
those locks in opposite orders, and wait for ever. Values here are frozen, so computing one twice does no harm.
"""

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))
