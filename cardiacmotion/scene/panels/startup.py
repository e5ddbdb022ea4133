"""What each module sets up once Slicer has started, before its panel is ever opened."""

from typing import Any

import slicer

from cardiacmotion.mrml.deleting import follow_deletions
from cardiacmotion.mrml.views import register_layouts


def start_module(name: str, sample: str, thumbnail: str) -> None:
    """Stored scenes need our layouts. The `sample` is simulated by the module's panel, so nothing is downloaded."""
    follow_deletions(slicer.mrmlScene)
    register_layouts(slicer.mrmlScene)

    def simulate(_: Any) -> None:
        slicer.util.selectModule(name)
        widget = slicer.util.getModuleWidget(name)
        widget.view.act(widget.presenter.make_sample, engine=True)

    import SampleData

    SampleData.SampleDataLogic.registerCustomSampleDataSource(
        category="Cardiac",
        sampleName=sample,
        uris=[],
        fileNames=[],
        customDownloader=simulate,
        thumbnailFileName=thumbnail,
    )
