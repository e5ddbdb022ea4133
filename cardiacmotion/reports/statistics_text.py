"""A cohort's statistics as the tables of a paper. Each is a header and rows of text."""

from typing import Any

from cardiacmotion.cohort.statistics.analysis import Statistics
from cardiacmotion.formatting import figure_text, small_digits
from cardiacmotion.strain.figures import with_unit

Text = list[list[str]]
SD, QUARTILES = "mean ± SD", "median (quartiles)"


def title_of(variable: dict[str, str]) -> str:
    return with_unit(variable["label"], variable["unit"])


def number_text(value: float | None, spread: float | None = None) -> str:
    """With the decimals that show two figures of the `spread`, at least one, and a minus that is not a formula's.

    >>> number_text(15.678, 2.1), number_text(0.05123, 0.004)
    ('15.7', '0.0512')
    """
    return figure_text(value, small_digits(spread, 1)).replace("-", "−")


def p_text(p: float | None) -> str:
    """One that is under 0.05 is not rounded up to it.

    >>> p_text(0.0004), p_text(0.04996), p_text(0.234)
    ('<0.001', '0.049', '0.234')
    """
    return "–" if p is None else "<0.001" if p < 0.001 else f"{min(p, 0.049) if p < 0.05 else p:.3f}"


def first_table(found: Statistics, form: str) -> Text:
    """A cell gives its own n where some of its group lack the value."""
    tested = len(found.groups) > 1
    text = [[f"{form[0].upper()}{form[1:]}", *(f"{group} (n = {n})" for group, n in found.groups.items())]]
    text[0] += ["p", "Adjusted p", "Remark"] * tested
    for variable in found.variables:
        tests = found.rows("tests", variable=variable["name"], family=variable["family"])
        ends = [cell for row in tests for cell in (*_ps(row), row.get("remark") or "")]
        if rows := found.rows("groups", variable=variable["name"], family=variable["family"]):
            spread = _spread(rows)
            text.append([title_of(variable), *(_summary(row, form, spread) for row in rows), *ends])
            continue
        rows = found.rows("categories", variable=variable["name"])
        for n, category in enumerate(dict.fromkeys(row["category"] for row in rows)):
            cells = (_count(row) for row in rows if row["category"] == category)
            text.append([f"{variable['label']}: {category}, n (%)", *cells, *([""] * len(ends) if n else ends)])
    return _without_empty_columns(text)


def contrast_table(found: Statistics) -> Text:
    text = [["Figure", "Groups", "Difference (95% CI)", "Hedges' g (95% CI)", "p", "Adjusted p", "Remark"]]
    for variable in found.variables:
        spread = _spread(found.rows("groups", variable=variable["name"], family=variable["family"]))
        for n, row in enumerate(found.rows("contrasts", variable=variable["name"], family=variable["family"])):
            sizes = _estimate(row, "difference", spread), _estimate(row, "hedges_g", 0.1)
            pair = f"{row['group']} − {row['against']}"
            text.append(["" if n else title_of(variable), pair, *sizes, *_ps(row), row.get("remark") or ""])
    return _without_empty_columns(text)


def agreement_table(found: Statistics) -> Text:
    text = [["Figure", "n", "Bias", "Lower limit", "Upper limit", "ICC(2,1)", "CV within, %", "CV of differences, %"]]
    variables = {variable["name"]: variable for variable in found.variables}
    for row in found.rows("agreement"):
        levels = (_estimate(row, key, row["sd_of_differences"]) for key in ("bias", "lower_limit", "upper_limit"))
        variations = (number_text(row.get(f"cv_{kind}_percent")) for kind in ("within_subject", "of_differences"))
        text.append(
            [title_of(variables[row["variable"]]), str(row["n"]), *levels, _estimate(row, "icc", 0.01), *variations]
        )
    return text


def _ps(row: dict[str, Any]) -> tuple[str, str]:
    return p_text(row.get("p")), p_text(row.get("p_adjusted"))


def _spread(rows: list[dict[str, Any]]) -> float:
    """What sets a variable's decimals: its groups' largest SD, or without one its size."""
    return max((row["sd"] or 0 for row in rows), default=0) or max((abs(row["mean"] or 0) for row in rows), default=0)


def _summary(row: dict[str, Any], form: str, spread: float) -> str:
    mean, sd, median, q1, q3 = (number_text(row[key], spread) for key in ("mean", "sd", "median", "q1", "q3"))
    return (mean if row["n"] < 2 else f"{mean} ± {sd}" if form == SD else f"{median} ({q1} to {q3})") + _own_n(row)


def _count(row: dict[str, Any]) -> str:
    return f"{row['count']} ({figure_text(row['percent'], 0)})" + _own_n(row) if row["n"] else "–"


def _own_n(row: dict[str, Any]) -> str:
    return f" [n = {row['n']}]" if row["missing"] and row["n"] else ""


def _estimate(row: dict[str, Any], key: str, spread: float) -> str:
    value, low, high = (number_text(row.get(key + end), spread) for end in ("", "_low", "_high"))
    return value if row.get(f"{key}_low") is None else f"{value} ({low} to {high})"


def _without_empty_columns(text: Text) -> Text:
    kept = [n for n in range(len(text[0])) if any(row[n] for row in text[1:])]
    return [[row[n] for n in kept] for row in text]
