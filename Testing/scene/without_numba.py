"""Each of the logics' calls, where numba cannot be imported. It takes a study's three files, and a result."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.modules["numba"] = None

    import pytest

    from cardiacmotion import InputError
    from cardiacmotion.io.markups import read_point_list
    from cardiacmotion.mrml.building import fill_points
    from cardiacmotion.scene.atlas_logic import AtlasLogic
    from Testing.host import desktop

    desktop.install()
    logic, (images, _, points, folder) = AtlasLogic(), map(Path, sys.argv[1:])
    sequence, landmarks = (
        logic.openSequence(images),
        fill_points(logic.createLandmarks(), dict(read_point_list(points))),
    )
    outline = logic.drawOutline(sequence, landmarks)
    logic.dragOutline(outline, logic.addHandles(outline, sequence), sequence)
    logic.showStudy(sequence, cuts=logic.findCuts(sequence, landmarks))
    result = logic.analyse(sequence, outline, landmarks)
    result = logic.correct(result, 1, outline=logic.copyContours(result, 1))
    logic.copyLandmarks(result)
    logic.exportResult(result, "result")

    whole, cohort = logic.openResult(folder), logic.createCohort()
    logic.saveOutput(logic.compareResults([result, whole]), "both")
    for subject in "abc":
        logic.addToCohort(cohort, subject, "normal", whole)
    atlas = logic.buildAtlas(cohort)
    logic.showMotion(atlas, "normal")
    logic.compareToAtlas(atlas, whole)
    logic.computeStatistics(cohort, "statistics", figures="EF")
    with pytest.raises(InputError, match="use the module's logic"):
        logic.getResult(result).trajectories([[0, 0, 0]])
    print(logic.getResult(result).summary["ef_percent"])
