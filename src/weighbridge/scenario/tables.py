"""The one place that reads CSV: finds the header, reads cells, and knows which row each came from."""

import csv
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
from weighbridge.inputs import read_bytes as read_bytes  # released under this name too
from weighbridge.scenario.cells import from_cell, to_number
from weighbridge.scenario.model import Column

SEPARATORS = ",;\t|"
HEADER_WITHIN_LINES = 50


@dataclass
class Table:
    """Numbers are floats, NaN where empty. Text is categorical."""

    source: str
    frame: pd.DataFrame
    row_number: Callable[[int], int] = lambda position: position + 2
    ignored: list[str] = field(default_factory=list)

    def refuse(self, position: int, cause: str) -> NoReturn:
        raise InputError(f"{self.source}, row {self.row_number(position)}: {cause}")

    def refuse_any(self, wrong: npt.ArrayLike, cause: Callable[[int], str]) -> None:
        positions = np.flatnonzero(wrong)
        if len(positions):
            others = f" (and {len(positions) - 1} more like it)" if len(positions) > 1 else ""
            self.refuse(int(positions[0]), cause(int(positions[0])) + others)


@dataclass(frozen=True)
class _Header:
    line: int
    separator: str
    cells: list[str]
    places: dict[Column, int]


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
            return next(itertools.islice(_records(source, content, header), position, None))[0]

        ignored = [cell for i, cell in enumerate(header.cells) if cell and i not in header.places.values()]
        table = Table(source, pd.DataFrame(), row_number, ignored)
        usual = header.separator == usual_separator
        frame = _read_plain(content, header) if usual else None
        if frame is None:
            table.frame = _read_cells(source, content, header)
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


def _key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading).casefold()


def _find_header(source: str, content: bytes, columns: Sequence[Column]) -> _Header:
    """The first line and separator that give the most known columns; what stands above is a title."""
    known = {_key(column.name): column for column in columns}
    best = _Header(0, ",", [], {})
    for number, line in enumerate(itertools.islice(_lines(content), HEADER_WITHIN_LINES), 1):
        for separator in SEPARATORS:
            reader = csv.reader([line[: csv.field_size_limit()]], delimiter=separator, skipinitialspace=True)
            cells = [cell.strip() for cell in next(reader)]
            places = {known[key]: i for i, key in enumerate(map(_key, cells)) if key in known}
            if len(places) > len(best.places):
                best = _Header(number, separator, cells, places)
        if len(best.places) == len(columns):
            break
    missing = ", ".join(column.name for column in columns if column.required and column not in best.places)
    if not best.places:
        raise InputError(f"{source}, row 1: no header; expected the columns {missing}")
    if missing:
        raise InputError(f"{source}, row {best.line}: missing column {missing}")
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
            if any(not cell or '"' in cell or "\n" in cell for cell in frame[place].cat.categories):
                return None
    return pd.DataFrame({column.name: frame[place] for column, place in header.places.items()}, copy=False)


def _records(source: str, content: bytes, header: _Header) -> Iterator[tuple[int, list[str]]]:
    """The rows under the header with the line that each starts on, without empty rows and comments."""
    lines = itertools.islice(_lines(content), header.line, None)
    reader = csv.reader(lines, delimiter=header.separator, skipinitialspace=True, strict=True)
    width = max(place for place, cell in enumerate(header.cells) if cell) + 1
    next_line = header.line + 1
    try:
        for cells in reader:
            line, next_line = next_line, header.line + reader.line_num + 1
            if not "".join(cells).strip():
                continue
            fits = len(cells) >= width and not "".join(cells[width:]).strip()
            if cells[0].startswith("#") and not (fits and any(cells[1:])):
                continue
            if not fits:
                raise InputError(f"{source}, row {line}: {len(cells)} cells, expected {width}")
            yield line, cells
    except csv.Error as error:
        raise InputError(
            f"{source}, row {next_line}: a quote is misplaced or never closed ({error})"
        ) from error


def _read_cells(source: str, content: bytes, header: _Header) -> pd.DataFrame:
    # Each distinct cell is kept once, so that millions of rows do not become millions of strings.
    seen: dict[int, tuple[dict[str, int], array[int]]] = {i: ({}, array("i")) for i in header.places.values()}
    for _, cells in _records(source, content, header):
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
