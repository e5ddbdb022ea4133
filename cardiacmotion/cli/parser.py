"""The commands and their options. Nothing heavy is imported here, so that help is instant."""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any, NoReturn

import cardiacmotion
from cardiacmotion.errors import InputError
from cardiacmotion.settings import (
    SETTINGS,
    AtlasSettings,
    BatchSettings,
    Settings,
    StatsSettings,
    series_numbers,
    value_type,
)

TEXTS = {
    "exclude_slices": "N,N",
    "by": "COLUMN",
    "reference": "GROUP",
    "figures": "NAME,NAME",
    "only": "COLUMN=VALUE",
    "scheduler": "ADDRESS",
}
"""How each setting that is a free text is shown in the help."""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see '{self.prog} --help')")


class _ByFrame(argparse.Action):
    def __call__(self, parser: Any, options: Any, values: Any, option: str | None = None) -> None:
        if not values[0].isdecimal():
            parser.error(f"{option} takes a frame number, and then a file")
        setattr(options, self.dest, [*getattr(options, self.dest), (int(values[0]), values[1])])


class _Joined(argparse.Action):
    """A list in a text, which grows if the option is repeated."""

    def __call__(self, parser: Any, options: Any, values: Any, option: str | None = None) -> None:
        setattr(options, self.dest, ",".join(filter(None, [getattr(options, self.dest), values])))


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="cardiacmotion", description="Left-ventricle motion and strain from 4D echo and cine MR.")
    parser.add_argument("--version", action="version", version=cardiacmotion.__version__)
    _verbose(parser)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    _command(commands, "demo", "simulate studies and analyse them")

    for name, purpose in (
        ("track", "track 4D echo with the flow network"),
        ("fit", "fit polyaffine motion to cine MR"),
    ):
        command = _command(commands, name, purpose, "analyse")
        command.set_defaults(method=name)
        _study(command)
        _long_axes(command)
        _series(command)
        _by_frame(command, "--labels-at", "an outline of another frame, N")
        _file(command, "--points", "a CSV of points to follow, with columns l,p,s in mm")
        _file(command, "--regions", "labels of regions to give strain in")
        command.add_argument("--scene", action="store_true", help="also write scene.mrb, which opens in Slicer")
        _settings(command, SETTINGS[name])

    command = _command(commands, "outline", "draw the cavity and the wall, from the images or from landmarks")
    _study(command, labels=False)
    _long_axes(command)
    _series(command)
    _settings(command, Settings, "reference_frame", "modality", "view", "exclude_slices")

    command = _command(commands, "series", "list an exam's series, and which would be used", writes=False)
    command.add_argument("dicom", nargs="+", type=Path, metavar="DICOM", help="a folder, a zip or a DICOMDIR")
    _series(command)

    command = _command(commands, "correct", "make a result follow points or outlines on more frames")
    command.add_argument("result", type=Path, metavar="RESULT", help="a result folder")
    _by_frame(command, "--labels-at", "an outline of frame N")
    _by_frame(command, "--through", "points on a surface on frame N")
    meaning = "the result's sequence, to judge the corrected tracking by, and to fit a changed outline to"
    command.add_argument("--images", nargs="+", type=Path, metavar="SEQUENCE", help=meaning)
    _long_axes(command)
    _series(command)

    command = _command(commands, "export", "save a result's figures as SVG, and its beat as a movie")
    command.add_argument("result", type=Path, metavar="RESULT", help="a result folder")

    command = _command(commands, "to-dicom", "write a result as DICOM SEG and a structured report", "to_dicom")
    command.add_argument("result", type=Path, metavar="RESULT", help="a result folder")
    meaning = "the result's own exam: a folder, a zip, a DICOMDIR, or its files"
    command.add_argument("dicom", nargs="+", type=Path, metavar="DICOM", help=meaning)
    _series(command)

    command = _command(commands, "batch", "run the subjects of a manifest")
    meaning = "columns subject,method,sequence,labels,landmarks,reference_frame,group, and any setting"
    command.add_argument("manifest", type=Path, metavar="MANIFEST.csv", help=meaning)
    _settings(command, BatchSettings)

    command = _command(commands, "stats", "give a cohort's table by group, and its agreement with another table")
    command.add_argument("cohort", type=Path, metavar="COHORT.csv", help="a batch's table, or any table of figures")
    meaning = "another run's table, or a vendor's, of the same subjects"
    command.add_argument("--against", type=Path, metavar="OTHER.csv", help=meaning)
    _settings(command, StatsSettings)

    command = _command(commands, "markers", "compare a result's strain with implanted crystals")
    command.add_argument("result", type=Path, metavar="RESULT", help="a result folder")
    command.add_argument("crystals", type=Path, metavar="MARKERS.csv", help="columns frame,crystal,l,p,s,cubes")

    command = _command(commands, "compare", "set results of one subject side by side, such as rest and stress")
    command.add_argument("results", nargs="+", type=Path, metavar="RESULT", help="changes are from the first")
    command.add_argument("--names", nargs="+", metavar="NAME", help="a name for each result")

    command = _command(commands, "combine", "join apical 2D views of one heart into one bull's-eye, GLS and biplane EF")
    command.add_argument("results", nargs="+", type=Path, metavar="RESULT", help="two or three, each made with --view")

    _atlas_commands(
        commands.add_parser("atlas", help="population models").add_subparsers(required=True, metavar="COMMAND")
    )
    return parser


def _atlas_commands(commands: Any) -> None:
    command = _command(commands, "build", "build and validate mean models and modes", "atlas_build")
    command.add_argument("cohort", type=Path, metavar="COHORT.csv", help="columns subject,group,result")
    _settings(command, AtlasSettings)

    command = _command(commands, "compare", "say which group a heart is like, and where it differs", "atlas_compare")
    command.add_argument("atlas", type=Path, metavar="ATLAS")
    command.add_argument("result", type=Path, metavar="RESULT")
    meaning = "the group to lead with; by default one that is named as healthy, or else the first"
    command.add_argument("--reference", metavar="GROUP", help=meaning)
    _settings(command, AtlasSettings, "mix_modalities")

    command = _command(commands, "simulate", "make an image beat with a group's mean motion", "atlas_simulate")
    command.add_argument("atlas", type=Path, metavar="ATLAS")
    _study(command)
    command.add_argument("--group", required=True, help="the group whose mean is used")
    _settings(command, Settings, "reference_frame", "modality")


def _command(commands: Any, name: str, purpose: str, action: str = "", writes: bool = True) -> argparse.ArgumentParser:
    command: argparse.ArgumentParser = commands.add_parser(name, help=purpose, description=purpose)
    command.set_defaults(action=action or name)
    if writes:
        command.add_argument("--out", type=Path, required=True, help="where to write; it replaces only earlier output")
    _verbose(command)
    return command


def _verbose(parser: argparse.ArgumentParser) -> None:
    meaning = "log what is decided on the way, and a traceback on failure"
    parser.add_argument("--verbose", action="store_true", default=argparse.SUPPRESS, help=meaning)


def _study(command: argparse.ArgumentParser, labels: bool = True) -> None:
    meaning = "a 4D file; a DICOM folder, zip or DICOMDIR; or a file for each frame or slice"
    command.add_argument("sequence", nargs="+", type=Path, metavar="SEQUENCE", help=meaning)
    if labels:
        meaning = "the cavity and the wall on the reference frame; repeat it for separate surfaces or masks"
        command.add_argument("--labels", type=Path, metavar="FILE", action="append", help=meaning)
    meaning = "a Slicer point list: apex, base, anterior insertion, inferior insertion; by default they are found"
    command.add_argument("--landmarks", type=Path, metavar="FILE", help=meaning)


def _long_axes(command: argparse.ArgumentParser) -> None:
    meaning = "a long-axis cine of the same exam; repeat it for each. A DICOM folder's are found without it"
    command.add_argument("--long-axis", type=Path, metavar="FILE", action="append", default=[], help=meaning)


def _series(command: argparse.ArgumentParser) -> None:
    meaning = "read only this DICOM series; repeat it for each, the long-axis ones too"
    command.add_argument("--series", type=series_numbers, metavar="N", action="extend", default=[], help=meaning)


def _by_frame(command: argparse.ArgumentParser, option: str, meaning: str) -> None:
    command.add_argument(option, nargs=2, metavar=("N", "FILE"), action=_ByFrame, default=[], help=meaning)


def _file(command: argparse.ArgumentParser, option: str, meaning: str) -> None:
    command.add_argument(option, type=Path, metavar="FILE", help=meaning)


def _settings(command: argparse.ArgumentParser, settings: Any, *only: str) -> None:
    group = command.add_argument_group("settings")
    for setting in fields(settings):
        if only and setting.name not in only:
            continue
        name, meaning, kind = setting.name.replace("_", "-"), setting.metadata["meaning"], value_type(setting)
        if kind is bool:
            option, action = (f"--no-{name}", "store_false") if setting.default else (f"--{name}", "store_true")
            group.add_argument(
                option, dest=setting.name, action=action, help="do not " * bool(setting.default) + meaning
            )
            continue
        choices = setting.metadata["choices"] or None
        group.add_argument(
            f"--{name}",
            type=str.lower if choices else kind,
            action=_Joined if kind is str and not choices else "store",
            default=setting.default,
            choices=choices,
            metavar=None if choices else {int: "N", float: "X"}.get(kind) or TEXTS.get(setting.name),
            help=meaning.replace("%", "%%") + ("" if setting.default is None else " (default: %(default)s)"),
        )
