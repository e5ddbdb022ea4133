"""What the calls on atlases return. They are apart from `outputs`, so that one study need not load them."""

from pathlib import Path
from typing import Any, Self

from cardiacmotion.api.outputs import File, Output, ResultOutput
from cardiacmotion.atlas.atlas import Atlas
from cardiacmotion.atlas.comparison import AtlasComparison
from cardiacmotion.atlas.synthesis import Synthetic


class AtlasOutput(Atlas, Output):
    """A population's motion.

    - `subjects`, `groups`: their names.
    - `validation`: how well the classifier tells the groups apart, as in `validation.json`.
    - `motion(group, mode, deviations, kind)`: (phases, 204), the 12 polyaffine parameters of each of the 17 regions. It
      is a group's mean, or with no group the whole cohort's. With a `mode`, which counts from 1, it is moved along that
      mode by some standard `deviations`. The modes' `kind` is "tucker", "four-way" or "cp".
    - `warnings`: what to be careful of.
    """

    def save(self, folder: File) -> None:
        """Write the atlas folder. It holds no images, and no identifiers but the subjects' names."""
        from cardiacmotion.reports.atlas_report import save_atlas

        save_atlas(self, Path(folder))

    def save_model(self, folder: File, *choice: Any, **named: Any) -> None:
        """Write a standard ventricle that beats with a mean or a mode, for ParaView. The choice is as for `motion`.

        ```python
        cardiacmotion.load("atlas").save_model("model", "normal", mode=2, deviations=-2)
        ```
        """
        from cardiacmotion.reports.paraview import MODEL, write_moving_wall

        with MODEL.writing(Path(folder), {}) as draft:
            write_moving_wall(self.model(*choice, **named), None, draft)


class ComparisonOutput(AtlasComparison, Output):
    """One heart against an atlas. See docs/cohorts.md#atlases for what each of these means.

    - `predicted_group`, `reference_group`: the classifier's choice, and the group that is reported first.
    - `abnormal_segments`, `findings`: by group.
    - `maps`: (groups, phases, 17), how far each segment is from each group, in that group's standard deviations.
    - `summary`, `warnings`: what `comparison.json` holds, and what to be careful of.
    """

    def save(self, folder: File) -> None:
        """Write the report, `comparison.json` and `abnormality.csv`."""
        from cardiacmotion.reports.comparison_report import save_comparison

        save_comparison(self, Path(folder))


class SyntheticOutput(Synthetic, Output):
    """Images that beat with a known motion.

    - `sequence`, `landmarks`: inputs for `track` or `fit`.
    - `truth`: the result that they should find.
    """

    @classmethod
    def of(cls, data: Synthetic) -> Self:
        return cls(data.sequence, ResultOutput.of(data.truth), data.landmarks)

    def save(self, folder: File) -> None:
        """Write the inputs that a tracker takes, and in `truth` the result that it should find."""
        from cardiacmotion.reports.synthetic_folder import save_synthetic

        save_synthetic(self, Path(folder))
