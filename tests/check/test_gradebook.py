import pytest

from agent.check.gradebook import Gradebook
from agent.check.submissions import Submission
from agent.errors import BadInput

CANVAS = """Student,ID,SIS User ID,Section,Quiz (7),Minesweeper (8),Total
,,,,,Manual Posting,
    Points Possible,,,,10.00,25.00,(read only)
"Lovelace, Zoë",11,0022,"Line one
and ""two\"\"",09.50,{},=1+1

"Noether, Emmy",44,11,5'10",,3,
"Hopper, Grace",22,,A,7,{}"""
MOODLE = """Identifier,Full name,Status,Grade,Maximum grade
Participant 11,Zoë Lovelace,Submitted,{},25.00
Participant 44,Emmy Noether,,,25.00
Participant 22,Grace Hopper,Submitted,{},25.00
"""
BLACKBOARD = """"Last Name","First Name","Username","Minesweeper [Total Pts: 25 Score] |8"
"Lovelace","Zoë","11","{}"
"Noether","Emmy","44",""
"Hopper","Grace","22","{}"
"""
SITES = {
    "Canvas": (CANVAS, "Minesweeper"),
    "Moodle": (MOODLE, "grade"),
    "Blackboard": (BLACKBOARD, "Minesweeper"),
}


def handed_in(site):
    people = {"22": "grace", "11": "zoe", "33": "alan"}
    return [Submission(name, name, id=id, site=site) for id, name in people.items()]


@pytest.mark.parametrize("site", SITES)
@pytest.mark.parametrize(
    ("encoding", "delimiter", "newline", "title"),
    [
        ("utf-8", ",", "\n", ""),
        ("utf-8-sig", ",", "\r\n", ""),
        ("cp1252", ";", "\r\n", "sep=;\n"),
        ("mac_roman", ",", "\r", "Marks of the autumn\n\n"),
        ("utf-16", "\t", "\r\n", ""),
        ("utf-16-be", ",", "\n", ""),
    ],
)
def test_only_the_marks_change(write, site, encoding, delimiter, newline, title):
    text, column = SITES[site]

    def saved(*marks):
        table = text.format(*marks).replace(",", delimiter)
        return (title + table).replace("\n", newline).encode(encoding)

    book = Gradebook(str(write("in.csv", saved("", "1"))), column, handed_in(site))
    assert book.filled([20, 16.5, 3]) == saved("16.5", "20")
    alan, emmy, most = book.notes(20)
    assert "alan handed in" in alan and "Noether" in emmy and "44" in emmy and "out of 25" in most


def test_a_short_row_is_lengthened_and_a_decimal_comma_is_kept(write):
    text = 'Kennung,Name,Höchstens,Bewertung\nTeilnehmer/in11,Zoë,"20,00"{}\nTeilnehmer/in22,G{}\n'
    book = Gradebook(str(write("in.csv", text.format("", ""))), "Bewertung", handed_in("Moodle"))
    assert book.filled([20, 16.5, 3]).decode() == text.format(',"16,5"', ",,20")


def test_without_ids_a_name_must_fit_exactly_one_row(write):
    rows = "First name,Last name,Email,Mark\nAda,King,a@x,{}\nBo,Li,b1@x,9\nBo,Li,b2@x,{}\n"
    people = [Submission(name, name) for name in ("king_ada", "Bo Li", "b2", "9")]
    book = Gradebook(str(write("in.csv", rows.format("", ""))), "Mark", people)
    assert book.filled([1, 2, 3, 4]).decode() == rows.format(1, 3)
    assert [note[:12] for note in book.notes(20)] == [
        "Bo Li handed",
        "9 handed in,",
        "Bo Li is in ",
    ]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("ID,Marks\n11,", r"no column named 'Mark'; did you mean Marks\?"),
        ("ID,Mark (1),Mark (2)\n11,,", "2 columns fit"),
        ("ID,Mark\n99,11", "none of the students"),
        ("PK\x03\x04", "Export the gradebook as CSV"),
        ("", "empty"),
    ],
)
def test_a_gradebook_that_cannot_be_filled_is_refused(write, text, said):
    with pytest.raises(BadInput, match=rf"in\.csv.*{said}"):
        Gradebook(str(write("in.csv", text)), "Mark", handed_in("Canvas"))
