import csv
import io
from html.parser import HTMLParser

from curling_env.reporting.pages import render
from curling_env.reporting.tables import Table


def test_text_is_aligned_by_width_on_screen_and_holds_no_escape_codes():
    table = Table(("Name", "Score"), [("氷", 0.5), ("\x1b[2J", None)], title="a\nb")
    assert table.text().splitlines() == [
        "a\\nb",
        "Name       Score",
        "-------  -------",
        "氷         0.500",
        "\\x1b[2J        -",
    ]


def test_csv_holds_no_formula_and_keeps_numbers():
    names = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", 'a,"b"', "-1.5", "x;=1"]
    text = Table(("=name", "value"), [(name, -0.123456) for name in names]).csv()
    first, second = zip(*csv.reader(io.StringIO(text)), strict=True)
    assert first == (
        *("'=name", "'=1+1", "'+A1", "'-A1", "'@SUM(A1)", "' =1"),
        *("\\t=1", 'a,"b"', "-1.5", "x;=1"),
    )
    assert set(second[1:]) == {"-0.123456"}
    assert '"x;=1"' in text


def test_csv_beyond_ascii_is_marked_for_excel(tmp_path):
    Table(("name",), [("Zoë",)]).write_csv(tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_bytes() == "name\nZoë\n".encode("utf-8-sig")


def test_text_stays_text_in_a_page():
    nasty, tags, texts = '</title><img src=x onerror="1">&amp;', [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.handle_data = texts.append
    parser.feed(
        render("tables.html", title=nasty, notes=[nasty], tables=[Table([nasty], [[nasty]], nasty)])
    )
    assert "img" not in tags
    assert texts.count(nasty) == 6


def test_text_stays_text_in_markdown():
    table = Table(("a_b", "n"), [("<b>|*[x](y)", 3)])
    assert table.markdown().splitlines() == [
        "| a_b              |   n |",
        "|:-----------------|----:|",
        r"| \<b\>\|\*[x\](y) |   3 |",
    ]


def test_text_stays_text_in_latex():
    table = Table(("a_b", "n"), [(r"[\input{x}] & 5% $#~^<|", 0.5)])
    assert [" ".join(line.split()) for line in table.latex().splitlines()] == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"a\_b & n \\",
        r"\midrule",
        r"{}[\textbackslash{}input\{x\}] \& 5\% \$\#\textasciitilde{}\^{}\ensuremath{<}"
        r"\textbar{} & 0.500 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
