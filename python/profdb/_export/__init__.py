"""`profdb export`: the public views as a Parquet dataset. docs/export.md describes the layout."""
