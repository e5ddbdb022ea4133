"""Translatable text."""

from slicer.i18n import translate


def _(text: str) -> str:
    return str(translate("CardiacMotion", text))
