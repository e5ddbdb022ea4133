"""A `qt` module with PythonQt's manners, over PySide6.

A property is an attribute and hides the method of its name. Signals are connected by signature. An
exception in a slot is only recorded. An unknown name raises.
"""

import enum
import types

from PySide6 import QtCore, QtGui, QtWidgets

slot_errors = []


def wrap(value):
    if isinstance(value, list):
        return tuple(map(wrap, value))
    from_qt = any(kind.__module__.startswith("PySide6") for kind in type(value).__mro__)
    return Wrapped(value) if from_qt and not isinstance(value, enum.Enum) else value


def unwrap(value):
    return value.__dict__["real"] if isinstance(value, Wrapped) else value


def _calling(function):
    return lambda *arguments: wrap(function(*map(unwrap, arguments)))


class Wrapped:
    def __init__(self, real):
        self.__dict__["real"] = real

    def __getattr__(self, name):
        real = unwrap(self)
        if name not in getattr(real, "exposed", [name]) and not hasattr(QtWidgets.QWidget, name):
            raise AttributeError(f"{type(real).__name__} has no {name}")
        if isinstance(real, QtCore.QObject) and real.metaObject().indexOfProperty(name) >= 0:
            return wrap(real.property(name))
        found = getattr(real, name)
        return _calling(found) if callable(found) and not isinstance(found, enum.Enum) else found

    def __setattr__(self, name, value):
        if not unwrap(self).setProperty(name, unwrap(value)):
            raise AttributeError(f"{name} is not a property")

    def __call__(self, *arguments):
        return _calling(unwrap(self))(*arguments)

    def connect(self, signature, slot):
        real, name = unwrap(self), signature.partition("(")[0]
        if real.metaObject().indexOfSignal(signature) < 0 and signature not in getattr(real, "exposed", ()):
            raise AttributeError(f"{type(real).__name__} has no signal {signature}")

        def guarded(*values):
            try:
                slot(*values[: 0 if signature.endswith("()") else None])
            except Exception as error:
                slot_errors.append(error)

        getattr(real, name).connect(guarded)


qt = types.ModuleType("qt")
qt.__file__ = __file__  # `inspect` asks every module for it
qt.__getattr__ = lambda name: Wrapped(getattr(next((m for m in (QtCore, QtGui) if hasattr(m, name)), QtWidgets), name))
