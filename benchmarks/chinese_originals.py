"""Keep the WMT news that was written in Chinese, from a projection file whose corpus starts with WMT."""

import sys
from itertools import compress

from benchmarks.common import DATA
from mtconn.io.lines import read_lines
from mtconn.projection.records import read_projection, write_projection

if __name__ == "__main__":
    inventory, records = read_projection(sys.argv[1])
    originals = (line.endswith("\tzh") for line in read_lines(DATA / "en-zh/wmt.ids.gz"))
    write_projection("-", inventory, compress(records, originals))
