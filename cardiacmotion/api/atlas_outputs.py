"""What the calls on atlases return. They are apart from `outputs`, so that one study need not load them."""

from pathlib import Path
from typing import Any, Self

from cardiacmotion.api.outputs import File, Output, ResultOutput
from cardiacmotion.atlas.atlas import Atlas
from cardiacmotion.atlas.comparison import AtlasComparison
from cardiacmotion.atlas.synthesis import Synthetic


class AtlasOutput(Atlas, Output):
    def save(self, folder: File) -> None:
        """Write the atlas folder. It holds no images, and no identifiers but the subjects' names."""
        from cardiacmotion.reports.atlas_report import save_atlas

        save_atlas(self, Path(folder))

    def save_model(self, folder: File, *choice: Any, **named: Any) -> None:
        """Write `model(*choice, **named)` for ParaView."""
        from cardiacmotion.reports.paraview import MODEL, write_moving_wall

        with MODEL.writing(Path(folder), {}) as draft:
            write_moving_wall(self.model(*choice, **named), None, draft)


class ComparisonOutput(AtlasComparison, Output):
    def save(self, folder: File) -> None:
        from cardiacmotion.reports.comparison_report import save_comparison

        save_comparison(self, Path(folder))


class SyntheticOutput(Synthetic, Output):
    @classmethod
    def of(cls, data: Synthetic) -> Self:
        return cls(data.sequence, ResultOutput.of(data.truth), data.landmarks)

    def save(self, folder: File) -> None:
        """Write the inputs that a tracker takes, and in `truth` the result that it should find."""
        from cardiacmotion.reports.synthetic_folder import save_synthetic

        save_synthetic(self, Path(folder))
