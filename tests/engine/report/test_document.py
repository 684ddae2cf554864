import pandas as pd

from motifnest.engine.report.document import html_report
from motifnest.engine.report.export import as_csv
from motifnest.engine.report.parts import Heading, Table


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers():
    table = pd.DataFrame({"=name": ["=1+1", "@x", "a'b"], "strand": ["+", "-", "+"], "score": [-1.5, 0, 2]})
    assert as_csv(table).decode().splitlines() == ["'=name,strand,score", "'=1+1,+,-1.5", "'@x,-,0.0", "a'b,+,2.0"]


def test_a_report_keeps_markup_as_text():
    page = html_report(
        "<b>x", ["<b>x", Heading("<b>x"), Table("<b>x", pd.DataFrame({"<b>x": ["<b>x"]}), "<b>x")]
    ).decode()
    assert page.count("&lt;b&gt;x") == 8


def test_a_reports_table_keeps_a_large_numbers_digits_and_words_its_flags():
    page = html_report("", [Table("", pd.DataFrame({"grams": [3456.78, 0.12345], "unusual": [True, False]}))]).decode()
    assert all(f"<td>{cell}</td>" in page for cell in ("3,456.8", "0.123", "yes", "no"))
