"""Reads a copy of the credit data, in any form in which it circulates, into the same 24 columns.

The reader can be generous with spellings because a checksum then vouches for every value.
"""

import csv
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from coursekit.datasets.features import COLUMNS, FEATURES, TARGET
from coursekit.messages import _

MAX_BYTES = 50_000_000  # unpacked; the largest form, an .xlsx workbook, comes to about 25 MB
HEADER_ROWS = 20  # how far down the column names may be
SEPARATORS = ",;\t|"
WORKBOOKS = (".xls", ".xlsx")

# Each spelling of a column, in lower case and without punctuation.
SPELLINGS = {
    **{name.lower().replace("_", ""): name for name in ["ID", *COLUMNS]},
    **{f"x{number}": name for number, name in enumerate(FEATURES, start=1)},
    **{f"education{code}": f"EDUCATION={code}" for code in range(7)},
    **{f"marriage{code}": f"MARRIAGE={code}" for code in range(4)},
    "pay1": "PAY_0",
    "y": TARGET,
    "defaultpaymentnextmonth": TARGET,
}
THOUSANDS = re.compile(r"-?[1-9]\d{0,2}([,.])\d{3}(\1\d{3})*(?![\dEe])")

Row = Sequence[Any]


def read_file(file: str | os.PathLike[str]) -> pd.DataFrame:
    path = Path(file).expanduser()
    if path.is_dir():
        raise ValueError(
            _("{path} is a folder. Give the path of a .csv, .xls, .xlsx or .zip file.", path=path)
        )
    if not path.is_file():
        raise ValueError(
            _(
                "{path} does not exist. Give the path of a .csv, .xls, .xlsx or .zip file.",
                path=path,
            )
        )
    _refuse_large(path.stat().st_size, path.name)
    if path.suffix.lower() == ".zip":
        return parse_table(*_only_table(path))
    return parse_table(path.read_bytes(), path.name)


def parse_table(content: bytes, name: str) -> pd.DataFrame:
    """The clients in a CSV file or workbook called `name`, however many there are."""
    is_workbook = name.lower().endswith(WORKBOOKS)
    cells = _below_header(
        _workbook_rows(content, name) if is_workbook else _csv_rows(content, name)
    )
    if cells is None:
        raise ValueError(
            _(
                "{name} has no column names (LIMIT_BAL, SEX... or X1, X2...) in its first "
                "{rows} rows. Give the data with its header, as .xls, .xlsx or UTF-8 CSV.",
                name=name,
                rows=HEADER_ROWS,
            )
        )
    if doubled := sorted(set(cells.columns[cells.columns.duplicated()])):
        raise ValueError(
            _(
                "{name} has several columns for {columns}. Keep one of each.",
                name=name,
                columns=doubled,
            )
        )
    table = pd.DataFrame({column: _whole_numbers(cells[column], name) for column in cells})
    table = _original_codes(table)
    if missing := [column for column in COLUMNS if column not in table]:
        raise ValueError(
            _(
                "{name} has no column for {columns}. Use a complete copy.",
                name=name,
                columns=missing,
            )
        )
    if "ID" in table:
        table = table.sort_values("ID", kind="stable")
    return table[COLUMNS].reset_index(drop=True)


def _refuse_large(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            _(
                "{name} holds {size:,.0f} MB, and no copy of the credit data is over {most:.0f} "
                "MB. Check that it is the right file.",
                name=name,
                size=size / 1e6,
                most=MAX_BYTES / 1e6,
            )
        )


def _only_table(path: Path) -> tuple[bytes, str]:
    try:
        with zipfile.ZipFile(path) as archive:
            tables = [
                member
                for member in archive.infolist()
                if member.filename.lower().endswith((".csv", *WORKBOOKS))
                and not PurePosixPath(member.filename).name.startswith(".")  # macOS adds ._ twins
            ]
            if len(tables) != 1:
                raise ValueError(
                    _(
                        "{name} holds {n} .csv, .xls or .xlsx files, where one is expected. "
                        "Unzip it, and give the file that holds the credit data.",
                        name=path.name,
                        n=len(tables),
                    )
                )
            _refuse_large(tables[0].file_size, tables[0].filename)
            return archive.read(tables[0]), tables[0].filename
    except (zipfile.BadZipFile, zlib.error, RuntimeError) as error:  # the last is a password
        raise ValueError(
            _(
                "{name} cannot be unzipped ({error}). Download it again.",
                name=path.name,
                error=str(error),
            )
        ) from None


def _workbook_rows(content: bytes, name: str) -> list[Row]:
    """The rows of the first sheet that has the column names."""
    if zipfile.is_zipfile(io.BytesIO(content)):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            _refuse_large(sum(member.file_size for member in archive.infolist()), name)
    try:
        sheets = pd.read_excel(
            io.BytesIO(content),
            sheet_name=None,
            engine="calamine",
            header=None,
            dtype=str,
            na_filter=False,
        )
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # on a damaged file the reader may panic, which is no Exception
        raise ValueError(
            _(
                "{name} cannot be opened as a workbook ({error}). Download it again, or, if it "
                "is plain text, rename it to end in .csv.",
                name=name,
                error=str(error),
            )
        ) from None
    candidates = (sheet.to_numpy().tolist() for sheet in sheets.values())
    return next((rows for rows in candidates if _header_row(rows) is not None), [])


def _csv_rows(content: bytes, name: str) -> list[Row]:
    """The rows under the separator that splits the column names apart."""
    text = content.decode("utf-8-sig", errors="replace")

    def rows(separator: str) -> Iterable[Row]:
        return csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)

    try:
        return next((list(rows(s)) for s in SEPARATORS if _header_row(rows(s)) is not None), [])
    except csv.Error as error:
        raise ValueError(
            _("{name} is not a CSV file ({error}). Download it again.", name=name, error=str(error))
        ) from None


def _column(cell: Any) -> str | None:
    return SPELLINGS.get(re.sub(r"[\W_]", "", str(cell).lower()))


def _is_header(row: Row) -> bool:
    return sum(_column(cell) is not None for cell in row) >= 3


def _header_row(rows: Iterable[Row]) -> int | None:
    """The last row of names: UCI's workbook has X1, X2... in a row above the real ones."""
    top = enumerate(islice(rows, HEADER_ROWS))
    return max((number for number, row in top if _is_header(row)), default=None)


def _below_header(rows: list[Row]) -> pd.DataFrame | None:
    """The known columns as text, indexed by the row numbers that a spreadsheet shows."""
    header = _header_row(rows)
    if header is None:
        return None
    known = {at: column for at, cell in enumerate(rows[header]) if (column := _column(cell))}
    body = {
        number: [row[at] if at < len(row) else "" for at in known]
        for number, row in enumerate(rows[header + 1 :], start=header + 2)
        # A row with a single cell is a note under the table, not a client.
        if sum(bool(cell.strip()) for cell in row) > 1 and row != rows[header]
    }
    return pd.DataFrame(body.values(), index=list(body), columns=list(known.values()), dtype=object)


def _whole_numbers(cells: pd.Series, name: str) -> pd.Series:
    numbers = {text: _whole_number(text) for text in cells.unique()}
    for text, number in numbers.items():
        if number is None:
            raise ValueError(
                _(
                    "{name}, row {row}: {column} is {text}, where a whole number is expected. "
                    "Use a copy that has not been recoded or cut short.",
                    name=name,
                    row=(cells == text).idxmax(),
                    column=cells.name,
                    text=repr(text[:40]),
                )
            )
    return cells.map(numbers).astype("int64")


def _whole_number(text: str) -> int | None:
    """20000 as anyone writes it: 20000.0, 20000,00, 2e+04, 20 000 or 20,000."""
    text = re.sub(r"[\s'’]", "", text).replace("−", "-")
    if grouped := THOUSANDS.match(text):
        text = text.replace(grouped[1], "")
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return int(number) if number.is_integer() and abs(number) < 2**53 else None


def _original_codes(table: pd.DataFrame) -> pd.DataFrame:
    """Undo the recoding of the copy on the package index: one column per code, and SEX as 0/1."""
    for column in ("EDUCATION", "MARRIAGE"):
        flags = table.filter(like=f"{column}=")
        if column not in table and len(flags.columns):
            table[column] = flags @ [int(flag.partition("=")[2]) for flag in flags.columns]
    if "SEX" in table and table["SEX"].min() == 0:
        table["SEX"] += 1
    return table
