"""The wiring that every panel needs: errors, polling, and following the scene."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import partial
from typing import Any

import qt
import slicer

from cardiacmotion.errors import InputError
from cardiacmotion.mrml.nodes import KIND, Node
from cardiacmotion.scene.failures import safe_error
from cardiacmotion.scene.panels.packages import ensure_packages
from cardiacmotion.scene.panels.presenter import Presenter
from cardiacmotion.scene.panels.text import _, in_panel_words, setting_title
from cardiacmotion.settings import value_type

POLL_MS = 100


class View:
    """Widgets are only ever filled from the presenter, by `refresh`, and report changes back to it."""

    def __init__(self, presenter: Presenter) -> None:
        self.presenter = presenter
        self.painters: list[Callable[[], None]] = []
        self._watched: dict[str, tuple[Node, list[int]]] = {}
        self._filling = False
        self._timer, self._later = qt.QTimer(), qt.QTimer()
        self._timer.setInterval(POLL_MS)
        self._timer.connect("timeout()", self._poll)
        self._later.setSingleShot(True)
        self._later.connect("timeout()", self.refresh)
        scene = presenter.logic.scene
        self.watch("closing", scene, [scene.StartCloseEvent, scene.StartImportEvent], presenter.leave_scene)
        self.watch("scene", scene, [scene.EndCloseEvent, scene.EndImportEvent, scene.NodeRemovedEvent])

    def load(self, path: str, layout: Any) -> Any:
        """Add a `.ui` file to a layout. Returns its widgets by name."""
        widget = slicer.util.loadUI(path)
        layout.addWidget(widget)
        widget.setMRMLScene(self.presenter.logic.scene)
        return slicer.util.childWidgetVariables(widget)

    def refresh(self) -> None:
        scene = self.presenter.logic.scene
        if self._filling or scene.IsBatchProcessing():
            return
        self._filling = True
        try:
            self.watch("parameters", self.presenter.parameters, ["ModifiedEvent"])
            for paint in self.painters:
                paint()
        finally:
            self._filling = False

    def close(self) -> None:
        self.presenter.cancel()
        self._timer.stop()
        self._later.stop()
        self._filling = True  # so that nothing is observed again
        for name in list(self._watched):
            self.watch(name, None, [])

    def watch(self, name: str, node: Node | None, events: list[Any], then: Callable[[], Any] | None = None) -> None:
        """Observe one node under a name, instead of the one before. By default the panel is then refreshed."""
        before, tags = self._watched.get(name, (None, []))
        if before is node:
            return
        for tag in tags:
            before.RemoveObserver(tag)
        react = then or partial(self._later.start, 0)
        self._watched[name] = node, [node.AddObserver(event, lambda *_: react()) for event in events] if node else []

    def act(self, action: Callable[..., Any], *arguments: Any, engine: bool = False) -> None:
        """Do what the user asked for. With `engine`, missing packages are offered first."""
        if self._filling:
            return
        try:
            with _showing_errors(_("CardiacMotion could not do that."), wait_cursor=True):
                if engine and self.presenter.job:
                    raise InputError(_("Wait for the work that is running, or cancel it."))
                if engine:
                    ensure_packages()
                action(*arguments)
        finally:
            (self._timer.start if self.presenter.is_working else self._timer.stop)()
            self.refresh()

    def on(self, widget: Any, signal: str, action: Callable[..., Any], engine: bool = False) -> None:
        count = 0 if signal.endswith("()") else signal.count(",") + 1
        widget.connect(signal, lambda *values: self.act(action, *values[:count], engine=engine))

    def on_click(self, button: Any, action: Callable[[], Any], engine: bool = True) -> None:
        self.on(button, "clicked()", action, engine)

    def bind_node(self, selector: Any, role: str, choose: Callable[[Node], Any] | None = None, kind: str = "") -> None:
        """With a `kind`, the selector lists only our own records or tables of that kind."""
        if kind:
            selector.addAttribute(selector.nodeTypes[0], KIND, kind)
        self.on(selector, "nodeActivated(vtkMRMLNode*)", choose or partial(self.presenter.choose, role))
        self.painters.append(lambda: selector.setCurrentNode(self.presenter.node(role)))

    def bind_settings(self, layout: Any, kind: type[Any], skipped: tuple[str, ...] = ()) -> None:
        """A row of a form for each setting, made from its declaration."""
        for setting in (setting for setting in fields(kind) if setting.name not in skipped):
            name, choices, store = (
                setting.name,
                setting.metadata["choices"],
                partial(self.presenter.set_value, setting.name),
            )
            if value_type(setting) is bool:
                widget, fill = qt.QCheckBox(), "setChecked"
                self.on(widget, "toggled(bool)", store)
            elif choices:
                widget, fill = qt.QComboBox(), "setCurrentText"
                widget.addItems([_("not set")] * (setting.default is None) + list(choices))
                self.on(widget, "currentTextChanged(QString)", partial(_store_choice, store, choices))
            elif value_type(setting) is str:
                widget, fill = qt.QLineEdit(), "setText"
                self.on(widget, "textEdited(QString)", partial(_store_text, store))
            else:
                widget, fill = self._number_box(setting, store), "setValue"
            widget.setObjectName(name)
            widget.setToolTip(_(setting.metadata["meaning"]))
            layout.addRow(_(setting_title(name)) + ":", widget)
            self.painters.append(partial(self._fill_setting, widget, fill, setting))

    def _number_box(self, setting: Any, store: Callable[[Any], Any]) -> Any:
        """Below its range, a setting that may be absent reads "not set"."""
        whole, (low, high) = value_type(setting) is int, setting.metadata["within"] or (0, 9999)
        absent = low - (1 if whole else 0.01) if setting.default is None else None
        box = qt.QSpinBox() if whole else qt.QDoubleSpinBox()
        if not whole and 0 < low < 0.01:
            box.setDecimals(3)
        box.setRange(low if absent is None else absent, high)
        box.setSingleStep(1 if whole or high > 10 else 0.05)
        box.setKeyboardTracking(False)
        box.setSpecialValueText("" if absent is None else _("not set"))
        self.on(
            box, f"valueChanged({'int' if whole else 'double'})", lambda value: store(None if value < low else value)
        )
        return box

    def _fill_setting(self, widget: Any, fill: str, setting: Any) -> None:
        value = self.presenter.value(setting.name, setting.default)
        if value is None:
            value = _("not set") if setting.metadata["choices"] else "" if fill == "setText" else widget.minimum
        if fill != "setText" or widget.text != value:  # the cursor would jump to the end
            getattr(widget, fill)(value)

    def _poll(self) -> None:
        self._timer.stop()  # an error's dialog runs the event loop, which must not poll again
        try:
            with _showing_errors(_("CardiacMotion could not finish.")):
                self.presenter.poll()
        finally:
            if self.presenter.is_working:
                self._timer.start()
            self.refresh()


@contextmanager
def _showing_errors(title: str, wait_cursor: bool = False) -> Iterator[None]:
    """Slicer logs each error that it shows, with its causes. So it is given one that quotes nothing."""
    with slicer.util.tryWithErrorDisplay(title, waitCursor=wait_cursor):
        try:
            yield
        except Exception as error:
            shown = safe_error(error)
            raise (InputError(in_panel_words(str(shown))) if isinstance(shown, InputError) else shown) from None


def _store_text(store: Callable[[Any], Any], text: str) -> None:
    store(text or None)


def _store_choice(store: Callable[[Any], Any], choices: tuple[str, ...], text: str) -> None:
    store(text if text in choices else None)


@contextmanager
def _asking() -> Iterator[None]:
    """For a dialog within an action, which shows the wait cursor."""
    qt.QApplication.setOverrideCursor(qt.QCursor(qt.Qt.ArrowCursor))
    try:
        yield
    finally:
        qt.QApplication.restoreOverrideCursor()


@_asking()
def ask_folder(title: str) -> str:
    return str(qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), title))


@_asking()
def ask_files(title: str, pattern: str = "") -> list[str]:
    return list(qt.QFileDialog.getOpenFileNames(slicer.util.mainWindow(), title, "", pattern))


def if_given(ask: Callable[[], Any], action: Callable[[Any], Any]) -> Callable[[], Any]:
    """An action on the answer to a dialog, unless that is cancelled."""
    return lambda: (answer := ask()) and action(answer)
