"""A cohort's row stays with its patient, and a corrected result with its user."""

import pytest

from cardiacmotion import InputError
from cardiacmotion.mrml.cohort_rows import adopt_stored_rows, referred_to
from cardiacmotion.mrml.nodes import nodes_of, table_rows
from cardiacmotion.mrml.outline_nodes import add_outline
from Testing import studies
from Testing.scene.driving import add_study


@pytest.fixture
def listed(logic, scene):
    """Fits a study with some ejection fraction, and lists it in a cohort of its own."""

    def add(ejection):
        nodes, cohort = add_study(scene, studies.cine(frames=3, ejection=ejection), "cine"), logic.createCohort()
        result = logic.fit(*nodes, refine=False)
        logic.addToCohort(cohort, str(ejection), "g", result)
        return nodes, cohort, result

    return add


def found(logic, scene):
    """For each subject of each cohort, the ESV of the result that its row leads to."""
    adopt_stored_rows(scene)
    tables = [
        node for node in nodes_of(scene, "vtkMRMLTableNode") if node.GetAttribute("CardiacMotion.kind") == "cohort"
    ]
    results = {row["subject"]: referred_to(scene, row["result"]) for table in tables for row in table_rows(table)}
    return {
        subject: result and logic.getResult(result).measures.volumes_ml[1, 0] for subject, result in results.items()
    }


@pytest.mark.parametrize("by_node_id", [False, True])
@pytest.mark.parametrize("alone", [False, True])
def test_a_stored_scene_alone_or_loaded_into_another(logic, scene, listed, tmp_path, by_node_id, alone):
    _, cohort, result = listed(0.6)
    expected = found(logic, scene)
    if by_node_id:  # as the first release stored it
        cohort.SetCellText(0, 2, result.record.GetID())
    assert scene.WriteToMRB(str(tmp_path / "a.mrb"))
    scene.Clear()
    if not alone:
        listed(0.3)
        expected |= found(logic, scene)
    assert scene.ReadFromMRB(str(tmp_path / "a.mrb"), False)
    assert found(logic, scene) == expected | ({"0.6": None} if by_node_id and not alone else {})


def test_a_row_follows_apply_and_update_and_never_takes_another_patient(logic, scene, listed):
    nodes, cohort, _ = listed(0.6)

    def is_listed(result):
        return referred_to(scene, table_rows(cohort)[0]["result"]).record is result.record

    again = logic.fit(*nodes)
    assert is_listed(again)
    drawn = add_outline(scene, studies.cine(frames=3, ejection=0.5).labels(1))
    corrected = logic.correct(again, 1, outline=drawn)
    assert is_listed(corrected)
    logic.fit(*nodes, refine=False)
    assert is_listed(corrected)
    assert len(logic.results()) == 2
    corrected.remove()
    listed(0.3)
    with pytest.raises(InputError, match=r"'0\.6' can no longer be told"):
        logic.buildAtlas(cohort)
