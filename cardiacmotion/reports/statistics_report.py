"""The folder of a cohort's statistics."""

import csv
from pathlib import Path

from cardiacmotion.cohort.statistics.analysis import STATISTICS, Statistics
from cardiacmotion.cohort.statistics.methods import CORRECTIONS
from cardiacmotion.io.table_writing import cell_text, write_table
from cardiacmotion.reports.pages import render
from cardiacmotion.reports.statistics_plots import statistics_plots
from cardiacmotion.reports.statistics_text import QUARTILES, SD, agreement_table, contrast_table, first_table


def save_statistics(found: Statistics, out: Path) -> None:
    means, medians = first_table(found, SD), first_table(found, QUARTILES)
    with STATISTICS.writing(out, found.summary) as draft:
        for name, rows in found.tables.items():
            if rows:
                write_table(draft / f"{name}.csv", {key: [row[key] for row in rows] for key in rows[0]}, decimals=None)
        for name, text in (("table-1", means), ("table-1-medians", medians)):
            # The byte-order mark makes a spreadsheet read the ± as UTF-8.
            with (draft / f"{name}.csv").open("w", encoding="utf-8-sig", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows(map(cell_text, row) for row in text)
        (draft / "methods.txt").write_text(found.methods + "\n", encoding="utf-8")
        (draft / "plots").mkdir()
        pictures: dict[str, list[tuple[str, str]]] = {"agreement": [], "groups": [], "bullseyes": [], "curves": []}
        for name, plot in statistics_plots(found).items():
            (draft / "plots" / f"{name}.svg").write_text(plot.svg, encoding="utf-8")
            pictures[name.partition("-")[0]].append((name, plot.url))
        render(
            "statistics.html",
            draft / "report.html",
            found=found,
            tables=[medians, means] if found.settings["test"] == "rank" else [means, medians],
            contrasts=contrast_table(found),
            agreement=agreement_table(found),
            correction=CORRECTIONS[found.settings["correction"]],
            pictures=pictures,
        )
