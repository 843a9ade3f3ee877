"""Formats that are known by their beginning but not read, so that none is taken for prose."""

import re

from hmmgui.errors import InputError
from hmmgui.i18n import _

_TABLES = {
    "Parquet": rb"PAR1\x15", "Arrow": rb"ARROW1\0", "NumPy": rb"\x93NUMPY", "HDF5": rb"\x89HDF", "PDF": rb"%PDF-",
    "MATLAB": rb"MATLAB \d\.\d MAT", "R": rb"RD[AX]\d\n|X\n\0\0\0", "Stata": rb"<stata_dta>", "SPSS": rb"\$FL[23]@",
    "SQLite": rb"SQLite format 3\0", "RTF": rb"\{\\rtf", "ARFF": rb"(?i:(?:%.*\s+)*+@relation )", "XML": rb"<\?xml ",
    "HTML": rb"(?i:<(?:!doctype html|html|table)\b)", "JSON Lines": rb'\{".*\}\r?\n\{"', "VCF": rb"##fileformat=VCF",
    "JSON records": rb'\[\s*\{\s*"', "GFF": rb"##gff-version", "tibble": rb"# A tibble: ",
    "polars print": rb"shape: \(\d[\d_, ]*\)\s",
    "pandas print": rb"(?s:.*)(?:\n\[\d+ rows x \d+ columns\]|Length: \d+, dtype: )",  # Rows are left out of it.
}  # fmt: skip
_SEQUENCES = {
    "Clustal": rb"CLUSTAL ", "NEXUS": rb"#NEXUS", "EMBL": rb"ID   \S+.*(?:BP|AA)\.", "SAM": rb"@(?:HD|SQ)\t[A-Z]{2}:",
    "HMMER": rb"HMMER\d", "PHYLIP": rb"\d+ +\d+\s*\n\S+ +[A-Z-]{10}", "PDB": rb"HEADER    ",
}  # fmt: skip


def refuse_other_formats(content: bytes) -> None:
    start = content[:5000].removeprefix(b"\xef\xbb\xbf").lstrip()
    for formats, instead in ((_TABLES, "CSV"), (_SEQUENCES, "FASTA")):
        for name, signature in formats.items():
            if re.match(signature, start):
                text = _("This is in the format {name}, which is not read. Save the data as {instead}.")
                raise InputError(text.format(name=name, instead=instead))
