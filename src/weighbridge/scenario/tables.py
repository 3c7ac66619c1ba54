"""The one place that reads CSV: finds the header, reads cells, and knows which row each came from."""

import csv
import functools
import io
import itertools
import re
import warnings
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NoReturn

import numpy as np
import numpy.typing as npt
import pandas as pd

from weighbridge.errors import InputError
from weighbridge.scenario.cells import from_cell, suggestion, to_number
from weighbridge.scenario.model import Column

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50
# A spreadsheet's errors begin with # too, and must not make their rows vanish.
_COMMENT = re.compile(r"""\s*"?\s*#(?!N/A|(DIV/0|NUM|REF|VALUE)!|NAME\?)""")
_NUMBER_SIGN = re.compile(r"""\s*"?\s*#\d""")


@dataclass
class Table:
    """Numbers are floats, NaN where empty. Text is categorical."""

    source: str
    frame: pd.DataFrame
    row_number: Callable[[int], int] = lambda position: position + 2
    ignored: list[str] = field(default_factory=list)  # headings
    commented: set[str] = field(default_factory=set)  # the name of each row that is commented out

    def refuse(self, position: int, cause: str) -> NoReturn:
        raise InputError(f"{self.source}, row {self.row_number(position)}: {cause}")

    def refuse_any(self, wrong: npt.ArrayLike, cause: Callable[[int], str]) -> None:
        positions = np.flatnonzero(wrong)
        if len(positions):
            others = f" (and {len(positions) - 1} more like it)" if len(positions) > 1 else ""
            self.refuse(int(positions[0]), cause(int(positions[0])) + others)

    def doubt(self, suspect: npt.ArrayLike, cause: str, names: pd.Series, plural: str) -> list[str]:
        """One warning for all the suspects, or none."""
        found = np.flatnonzero(suspect)
        return [
            f"{self.source}: {cause}: {len(found)} of {len(names)} {plural}, such as {names.iloc[first]!r}"
            for first in found[:1].tolist()
        ]

    def unknown_columns(self, columns: Sequence[Column]) -> list[str]:
        absent = [column.name for column in columns if column.name not in self.frame]
        return [f"unknown column {heading!r}{suggestion(heading, absent)}" for heading in self.ignored]


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    cells: list[str]
    places: dict[Column, int]

    @property
    def ignored(self) -> list[str]:
        return [cell for place, cell in enumerate(self.cells) if cell and place not in self.places.values()]


def read_table(
    source: str, content: bytes, columns: Sequence[Column], usual_separator: str = ",", headed: bool = True
) -> Table:
    """Read the columns that the file has. With its usual separator, 1.234 is known to be a fraction."""
    if b"\0" in content:
        raise InputError(f"{source}: not UTF-8 text (it has NUL bytes); save it as CSV UTF-8")
    try:
        if headed:
            header = _find_header(source, content, columns)
        else:
            places = {column: place for place, column in enumerate(columns)}
            header = _Header(0, usual_separator, [column.name for column in columns], places)

        def row_number(position: int) -> int:
            return next(itertools.islice(_records(source, content, header, []), position, None))[0]

        table = Table(source, pd.DataFrame(), row_number, header.ignored)
        usual = header.separator == usual_separator
        frame = _read_plain(content, header) if usual else None
        if frame is None:
            comments: list[str] = []
            table.frame = _read_cells(header, _records(source, content, header, comments))
            table.commented = _names_in(comments, header, columns[0])
            _convert_numbers(table, [column.name for column in header.places if column.numeric], usual)
        else:
            table.frame = frame
    except UnicodeDecodeError as error:
        raise InputError(f"{source}: not UTF-8 text; save it as CSV UTF-8") from error
    for column in header.places:
        if not column.numeric:
            cells = table.frame[column.name].cat
            texts = pd.Categorical([from_cell(cell) for cell in cells.categories])
            table.frame[column.name] = texts.take(cells.codes.to_numpy())
    return table


def _lines(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig")


def _cells(line: str, separator: str) -> list[str]:
    reader = csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
    return [cell.strip() for cell in next(reader)]


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).casefold()


def _find_header(source: str, content: bytes, columns: Sequence[Column]) -> _Header:
    """The first line and separator that give the most known columns; what stands above is a title."""
    known = {_key(column.name): column for column in columns}
    required = {column for column in columns if column.required}
    best, best_rank = _Header(0, ",", [], {}), (False, False, 0)
    for number, line in enumerate(itertools.islice(_lines(content), HEADER_WITHIN_LINES), 1):
        for separator in SEPARATORS:
            cells = _cells(line, separator)
            places = {known[key]: i for i, key in enumerate(map(_key, cells)) if key in known}
            # Some tools write the header as a comment. Beside another, it is one that was commented out.
            whole = bool(places) and required <= places.keys()
            rank = (whole, whole and not _COMMENT.match(line), len(places))
            if rank > best_rank:
                best, best_rank = _Header(number, separator, cells, places), rank
        if best_rank == (True, True, len(columns)):
            break
    missing = ", ".join(column.name for column in columns if column.required and column not in best.places)
    if not best.places:
        raise InputError(f"{source}, row 1: no header; expected the columns {missing}")
    if missing:
        others = f"; it has the unknown {', '.join(map(repr, best.ignored[:10]))}" if best.ignored else ""
        raise InputError(f"{source}, row {best.line}: missing column {missing}{others}")
    for column in best.places:
        if [_key(cell) for cell in best.cells].count(_key(column.name)) > 1:
            raise InputError(f"{source}, row {best.line}: duplicate column {column.name}")
    return best


def _read_plain(content: bytes, header: _Header) -> pd.DataFrame | None:
    """The fast way, for a full table of plain numbers. Any other table gives None."""
    lines = _lines(content)
    for _ in range(header.line):
        lines.readline()
    numeric = {place for column, place in header.places.items() if column.numeric}
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame = pd.read_csv(
                lines,
                sep=header.separator,
                header=None,
                dtype={place: object for place in range(len(header.cells)) if place not in numeric},
                na_filter=False,
                skipinitialspace=True,
            )
    except (pd.errors.ParserError, pd.errors.EmptyDataError, OverflowError):
        return None
    if frame.shape[1] != len(header.cells) or any(frame[place].dtype.kind not in "if" for place in numeric):
        return None
    for place in frame:
        if place in numeric:
            frame[place] = frame[place].astype(float)
            if not np.isfinite(frame[place]).all():
                return None
        else:
            # Not by read_csv, which would make the category 007 a number.
            frame[place] = frame[place].astype("category")
            if any(not cell or re.search('["\n#]', cell) for cell in frame[place].cat.categories):
                return None
    return pd.DataFrame({column.name: frame[place] for column, place in header.places.items()}, copy=False)


def _has_number_signs(content: bytes, header: _Header) -> bool:
    """Whether `#7` at a row's start is a name. Among names such as `6` and `8` it is commented out."""
    if any(place == 0 and column.numeric for column, place in header.places.items()):
        return False
    lines = itertools.islice(_lines(content), header.line, None)
    return not any(re.match(r"""\s*"?\d""", line) for line in lines)


def _records(
    source: str, content: bytes, header: _Header, comments: list[str]
) -> Iterator[tuple[int, list[str]]]:
    """The rows under the header with the line that each starts on. Comment lines go to `comments`."""
    width = max(place for place, cell in enumerate(header.cells) if cell) + 1
    number_signs = functools.cache(lambda: _has_number_signs(content, header))
    start = 0  # of the row that is being read; 0 between rows

    def uncommented() -> Iterator[str]:
        """Comments never reach the CSV reader, for which a stray quote would open a cell."""
        nonlocal start
        for number, line in itertools.islice(enumerate(_lines(content), 1), header.line, None):
            if (
                not start
                and "#" in line
                and _COMMENT.match(line.lstrip(header.separator) if indented else line)
            ):
                full = len(_cells(line, header.separator)) >= width
                if not (full and _NUMBER_SIGN.match(line) and number_signs()):
                    comments.append(line)
                    continue
            start = start or number
            yield line

    indented = not header.cells[0]  # the table begins in a sheet's second column, or later
    try:
        for cells in csv.reader(
            uncommented(), delimiter=header.separator, skipinitialspace=True, strict=True
        ):
            line, start = start, 0
            if not "".join(cells).strip():
                continue
            if len(cells) < width or "".join(cells[width:]).strip():
                raise InputError(f"{source}, row {line}: {len(cells)} cells, expected {width}")
            yield line, cells
    except csv.Error as error:
        raise InputError(f"{source}, row {start}: a quote is misplaced or never closed ({error})") from error


def _names_in(comments: Sequence[str], header: _Header, column: Column) -> set[str]:
    if column.numeric or (place := header.places.get(column)) is None:
        return set()
    rows = (_cells(re.sub("#+", "", line, count=1), header.separator) for line in comments)
    return {from_cell(cells[place]) for cells in rows if len(cells) > max(header.places.values())}


def _read_cells(header: _Header, records: Iterator[tuple[int, list[str]]]) -> pd.DataFrame:
    # Each distinct cell is kept once, so that millions of rows do not become millions of strings.
    seen: dict[int, tuple[dict[str, int], array[int]]] = {i: ({}, array("i")) for i in header.places.values()}
    for _, cells in records:
        for place, (distinct, codes) in seen.items():
            codes.append(distinct.setdefault(cells[place].strip(), len(distinct)))
    return pd.DataFrame(
        {
            column.name: pd.Categorical.from_codes(np.array(seen[i][1]), pd.Index(list(seen[i][0])))
            for column, i in header.places.items()
        }
    )


def _convert_numbers(table: Table, names: Sequence[str], point_is_usual: bool) -> None:
    """Let the cells that can be read in only one way settle the decimal mark for the whole file."""
    frame = table.frame
    readings = {
        (name, mark): np.array([to_number(cell, mark) for cell in frame[name].cat.categories], dtype=float)
        for name in names
        for mark in ".,"
    }

    def refuse(name: str, wrong: npt.NDArray[np.bool_], cause: str) -> None:
        rows = wrong[frame[name].cat.codes.to_numpy()]
        table.refuse_any(rows, lambda row: f"{name} is {frame[name].iloc[row]!r}, {cause}")

    proof: dict[str, str] = {}
    for name in names:
        cells = frame[name].cat.categories
        fits = {mark: ~np.isnan(readings[name, mark]) for mark in ".,"}
        refuse(name, ~fits["."] & ~fits[","] & (cells != ""), "which is not a number")
        for mark, other in (".,", ",."):
            if (only := fits[mark] & ~fits[other]).any():
                proof.setdefault(mark, cells[only][0])

    mark = next(iter(proof), ".")
    for name in names:
        cells, values = frame[name].cat.categories, readings[name, mark]
        if proof:
            refuse(name, np.isnan(values) & (cells != ""), f"but {proof[mark]!r} has another decimal mark")
        else:
            doubtful = [("," in cell or ("." in cell and not point_is_usual)) for cell in cells]
            cause = "which may be a fraction or thousands; drop the separator, or add a fourth decimal"
            refuse(name, np.array(doubtful, dtype=bool), cause)
        frame[name] = values[frame[name].cat.codes.to_numpy()]
