"""Modules that load when they are first used, so that enabling the add-on loads little but its interface."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import Any


def _stand_in_for(module: str) -> Any:
    """Unlike importlib's LazyLoader, it tries again after an import that failed."""

    class Deferred:
        def __getattribute__(self, name: str) -> Any:
            return getattr(import_module(module), name)

        def __setattr__(self, name: str, value: Any) -> None:
            setattr(import_module(module), name, value)

        def __delattr__(self, name: str) -> None:
            delattr(import_module(module), name)

    return Deferred()


def defer_modules(package: str) -> Callable[[str], Any]:
    """As a package's `__getattr__`, it makes `from package import module` wait for the first use."""

    @cache
    def module_named(name: str) -> Any:
        if find_spec(f"{package}.{name}") is None:
            raise AttributeError(f"{package} has no {name}")
        return _stand_in_for(f"{package}.{name}")

    return module_named
