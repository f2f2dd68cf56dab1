"""CSV, TSV, XLSX and Parquet: a column of texts or of file names, and a column for each slot."""

from slots.formats.tables.reader import read_table

__all__ = ["read_table"]
