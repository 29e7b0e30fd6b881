"""The learning report as a web page."""

from jinja2 import Environment, FileSystemLoader

from mtconn.files.reading import DATA, StrPath
from mtconn.files.writing import write_lines
from mtconn.learning.results import LearningReport


def write_page(path: StrPath, report: LearningReport) -> None:
    """Write one page that needs no other file and no network."""
    template = Environment(loader=FileSystemLoader(DATA), autoescape=True).get_template("learning.html")
    write_lines(path, [template.render(report=report)])
