"""The lists of English connectives that the papers use."""

from mtconn.files.reading import DATA, read_lines
from mtconn.text.connectives import Inventory

# The thirteen of Meyer and Popescu-Belis (2012), Table 1, and the two more of their Table 2.
AMBIGUOUS = Inventory(
    [
        *("after", "although", "even though", "however", "indeed", "meanwhile", "nevertheless"),
        *("nonetheless", "rather", "since", "still", "then", "though", "while", "yet"),
    ]
)

# Those that ACT scores (Hajlaoui and Popescu-Belis 2013).
SCORED = Inventory(["although", "even though", "however", "meanwhile", "since", "though", "while", "yet"])

# The explicit connectives of the Penn Discourse Treebank 2.
PDTB100 = tuple(read_lines(DATA / "pdtb100.txt"))
