"""`stats`, from tables and from results."""

import csv
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import stats as reference

import cardiacmotion
from cardiacmotion import InputError
from cardiacmotion.cohort.statistics.headers import figure_named
from cardiacmotion.cohort.statistics.means import aligned_curves
from cardiacmotion.cohort.stored import Measured
from cardiacmotion.strain.figures import FIGURES

COHORT = """subject,group,status,ef_percent,gls_percent,modality,age,sex,born
1,well,ok,61,-20.5,cine,50,F,1970-01-02
2,well,ok,58,-18,cine,61,M,1960-02-03
3,Well,ok,66,-21,cine,44,f,1980-03-04
4,well,ok,63,,cine,n/a,F,1975-04-05
5,ill,ok,35,-9,cine,70,M,1950-05-06
6,ill,ok,22,-6.5,cine,66,M,1955-06-07
7,ill,ok,41,-12,cine,59,F,1962-07-08
8,ill,failed: no file,,,,80,M,1940-08-09
9,odd,ok,50,-15,cine,30,M,1990-09-10
"""
CLEAN = "subject,ef_percent,gls_percent\n1,60,-19.5\n2,55.5,-18\n3,68,-22\n5,31,\n6,25,-7\n7,40,-10\n"
STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture
def table(tmp_path):
    def write(text, name="cohort.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def read(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_a_table_by_group(table, run, tmp_path):
    assert run("stats", table(COHORT), "--reference", "ILL", "--out", tmp_path / "out")[0] == 0
    found = cardiacmotion.load(tmp_path / "out")
    assert found.groups == {"ill": 3, "well": 4, "odd": 1}
    assert found.tables["excluded"] == [{"subject": "8", "group": "ill", "cause": "its analysis failed"}]
    cells = {row["Mean ± SD"]: list(row.values())[1:4] for row in read(tmp_path / "out/table-1.csv")}
    assert cells[f"{FIGURES['gls_percent'].label}, %"] == ["−9.2 ± 2.8", "−19.8 ± 1.6 [n = 3]", "−15.0"]
    assert cells["age"][1] == "51.7 ± 8.6 [n = 3]"
    assert cells["sex: F, n (%)"] == ["1 (33)", "3 (75)", "0 (0)"]
    ef, gls = found.rows("contrasts")
    welch = reference.ttest_ind([61, 58, 66, 63], [35, 22, 41], equal_var=False)
    assert [ef[f"difference{end}"] for end in ("_low", "_high")] == pytest.approx(welch.confidence_interval())
    assert float(read(tmp_path / "out/contrasts.csv")[0]["p"]) == pytest.approx(welch.pvalue, rel=1e-8)
    assert gls["p_adjusted"] == pytest.approx(2 * gls["p"])  # age and sex are another family
    assert "tested without odd" in found.rows("tests", variable="ef_percent")[0]["remark"]
    assert "8 of 9 subjects" in found.methods
    assert not any("1970" in path.read_text(encoding="utf-8") for path in (tmp_path / "out").glob("*.csv"))
    assert "born" not in [variable["name"] for variable in found.variables]


def test_another_column_a_subset_and_other_tests(table):
    found = cardiacmotion.stats(table(COHORT), by="Sex", figures="LVEF", test="rank", correction="fdr")
    assert found.groups == {"F": 4, "M": 4}
    assert [row["p"] for row in found.rows("contrasts")] == [pytest.approx(8 / 70)]
    assert "Mann–Whitney" in found.methods
    assert cardiacmotion.stats(table(COHORT), only="sex=m").groups == {"well": 1, "ill": 2, "odd": 1}


def test_unlike_results_stand_together_only_when_asked(table):
    path = table(COHORT.replace("-9,cine", "-9,echo"))
    for settings in ({"mix": True}, {"by": "modality"}):
        assert any("7 cine, 1 echo" in line for line in cardiacmotion.stats(path, **settings).warnings)


@pytest.mark.parametrize(
    ("old", "new", "options", "cause"),
    [
        ("\n2,", "\n01,", [], "line 3 of the cohort has the same subject as line 2"),
        ("-9,cine", "-9,echo", [], "differ in modality"),
        ("58", "5 8", [], "line 3 of the cohort: 'ef_percent' must be a plain number"),
        ("status", "result", [], "its result is not there"),
        ("subject", "who", [], "no header row"),
        ("", "", ["--by", "site"], "no column 'site'"),
        ("", "", ["--reference", "x"], "not one of the groups: well, ill, odd"),
        ("", "", ["--figures", "EF,speed"], "'speed' is not a figure"),
        ("", "", ["--figures", "mass"], "no subject has the figure mass_g"),
        ("", "", ["--only", "sex=x"], "no subject is left"),
    ],
)
def test_a_cohort_that_would_give_a_wrong_table(table, refused, old, new, options, cause):
    refused(cause, "stats", table(COHORT.replace(old, new, 1)), *options)


@pytest.mark.parametrize(("cell", "cause"), [(">90", "not on line 3"), ('"1,250"', "thousands or decimals")])
def test_a_column_that_cannot_be_read_is_left_out(table, cell, cause):
    found = cardiacmotion.stats(table(COHORT.replace("cine,61", f"cine,{cell}")))
    assert not found.rows("groups", variable="age")
    assert any(cause in line for line in found.warnings)


def test_each_figure_is_known_by_its_name_however_it_is_spelt():
    assert [figure_named(name.replace("_", " ").upper()) for name in FIGURES] == list(FIGURES)


@pytest.mark.parametrize(
    "text",
    [
        "Export\n\nPatient ID;LVEF (%);GLS\n007;40;-10\n1,0;60;-19,5\n;;\n2;55,5;-18\n3;68;-22\n5;31;n/a\n6;25;-7\n",
        "ID\tEF\tGlobal longitudinal strain [%]\n1\t.6\t19.5\n2\t.555\t18\n3\t.68\t22\n5\t.31\t-\n6\t.25\t7\n7\t.4\t10",
        "id,Name,LV-EF,gls\na,1,60 %,−0.195\nb,2,55.5%,−.18\nc,3,68%,−.22\nd,5,31%,#N/A\ne,6,25%,−.07\nf,7,40%,−.1",
    ],
)
def test_a_vendors_table_gives_what_a_clean_one_does(table, text):
    clean, found = (cardiacmotion.stats(table(COHORT), table(each, "other.csv")) for each in (CLEAN, text))
    assert [(row["n"], row["bias"]) for row in clean.rows("agreement")] == [(6, 3.5 / 6), (5, -0.3)]
    assert found.rows("agreement") == [pytest.approx(row) for row in clean.rows("agreement")]


def test_what_is_not_matched_is_listed_without_the_others_names(table, tmp_path):
    other = table(CLEAN.replace("gls_percent", "GLS,RVEF,MAPSE (cm)") + "Jane Doe,50 ± 3,\n", "other.csv")
    cardiacmotion.stats(table(COHORT), other).save(tmp_path / "out")
    assert [row["name"] for row in read(tmp_path / "out/unmatched.csv")] == ["4", "9", "line 8", "RVEF", "MAPSE (cm)"]
    assert not any(b"Jane" in path.read_bytes() for path in (tmp_path / "out").rglob("*.*"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("-18", "18", "line 3 of the other table: gls_percent has another sign"),
        ("68", "0.68", "line 4 of the other table: ef_percent is under 1"),
        ("\n7,", "\n6,", "has the same subject"),
        ("\n", "\nx", "0 subjects are in both tables"),
        ("gls_percent", "LVEF", "two columns for one figure"),
        ("ef_percent,gls_percent", "a,b", "no column that names a figure"),
        ("ef_percent,gls_percent", "EDV,ESV", "no figure in common"),
    ],
)
def test_a_vendors_table_that_is_ambiguous(table, refused, old, new, cause):
    refused(cause, "stats", table(COHORT), "--against", table(CLEAN.replace(old, new), "other.csv"))


def test_another_unit_is_not_taken_for_a_bias(table):
    ours, theirs = (table(f"subject,MAPSE\na,{a}\nb,{b}\nc,{a}\n", f"{a}.csv") for a, b in ((12, 14), (1.1, 1.5)))
    with pytest.raises(InputError, match="give both in mm"):
        cardiacmotion.stats(ours, theirs)


def test_means_of_results_and_names_that_stay_text(fitted, pair_result, saved, tmp_path):
    name = "=$x^$<script>"
    found = cardiacmotion.stats([("a", name, saved), ("b", name, pair_result), ("c", "two", pair_result)], figures="EF")
    ends = [each.measures.segments[10][each.measures.es_frame, 1] for each in (fitted, pair_result)]
    (row,) = found.rows("segments", group=name, measure="circumferential_percent", segment=10)
    assert (row["n"], row["mean"]) == (2, pytest.approx(np.mean(ends), abs=1e-4))
    (row,) = found.rows("curves", measure="cavity_ml", phase=1.0)  # two frames make no curve
    assert (row["n"], row["mean"]) == (1, pytest.approx(fitted.summary["esv_ml"], abs=0.01))
    found.save(tmp_path / "out")
    assert name not in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert read(tmp_path / "out/subjects.csv")[0]["group"] == f"'{name}"
    for plot in ("groups-ef_percent", "bullseyes-radial_percent", "curves"):
        assert name in "".join(ElementTree.parse(tmp_path / f"out/plots/{plot}.svg").getroot().itertext())
    with pytest.raises(InputError, match="the same result"):
        cardiacmotion.stats([("a", "", saved), ("b", "", saved)])
    with pytest.raises(InputError, match="differ in layer"):
        mid = replace(fitted, settings=replace(fitted.settings, layer="mid-wall"))
        cardiacmotion.stats([("a", "", fitted), ("b", "", mid)])


def test_a_seen_long_axis_is_not_pooled_with_an_inferred_one(fitted, whole):
    cohort = [("alone", "", fitted), ("whole", "", whole)]
    with pytest.raises(InputError, match="differ in long_axis_views: 1 no, 1 yes"):
        cardiacmotion.stats(cohort)
    (row,) = cardiacmotion.stats(cohort, only="long_axis_views=yes").rows("subjects")
    assert (row["subject"], row["gls_percent"]) == ("whole", whole.summary["gls_percent"])
    assert any("1 of 2 stacks have no long-axis" in line for line in cardiacmotion.stats(cohort, mix=True).warnings)


def test_curves_do_not_depend_on_where_the_beat_starts(fitted):
    found = Measured.of(fitted)
    moved = replace(
        found,
        summary=found.summary | {name: (found.summary[name] + 13) % 16 for name in ("ed_frame", "es_frame")},
        segments=replace(found.segments, strain=np.roll(found.segments.strain, 13, axis=0)),
        cavity_ml=np.roll(found.cavity_ml, 13),
    )
    assert aligned_curves(moved) == pytest.approx(aligned_curves(found))
    partial = aligned_curves(replace(found, closed=False))
    assert partial[:21] == pytest.approx(aligned_curves(found)[:21])
    assert np.isnan(partial[21:]).all()


def test_what_earlier_releases_stored(tmp_path):
    shutil.unpack_archive(STORED / "version-1.zip", tmp_path)
    (row,) = cardiacmotion.stats([("a", "", tmp_path / "result")]).rows("groups", variable="gcs_percent")
    assert row["mean"] == cardiacmotion.load(tmp_path / "result").summary["gcs_percent"]
    cardiacmotion.load(STORED / "statistics-1").save(tmp_path / "again")
    assert read(tmp_path / "again/table-1.csv")[-1]["well (n = 4)"] == "62.0 ± 3.4"
    assert float(read(tmp_path / "again/agreement.csv")[0]["bias"]) == pytest.approx(3.5 / 6)


@pytest.mark.parametrize("name", ["result", "combination"])
@pytest.mark.usefixtures("no_page")
def test_an_earlier_result_that_is_saved_again_keeps_its_release(pair_result, tmp_path, name):
    shutil.unpack_archive(STORED / "version-4.zip", tmp_path)
    cardiacmotion.load(tmp_path / name).save(tmp_path / "again")
    assert "with CardiacMotion 0.4.0." in (tmp_path / "again/methods.txt").read_text(encoding="utf-8")
    for other, versions in ((pair_result, [f"0.4.0, {cardiacmotion.__version__}."]), (tmp_path / name, [])):
        found = cardiacmotion.stats([("a", "", tmp_path / "again"), ("b", "", other)], mix=True)
        assert [line.split(": ")[1] for line in found.warnings if "different versions" in line] == versions
