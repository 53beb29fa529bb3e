"""Fits SDV's stock CTGAN on real.parquet, writes made.parquet, and prints the seconds it took."""

import sys
import warnings
from time import perf_counter

import pandas as pd
from sdv.metadata import Metadata
from sdv.single_table import CTGANSynthesizer

warnings.simplefilter("ignore")
epochs, rows = map(int, sys.argv[1:])
table = pd.read_parquet("real.parquet")
table = table.astype(dict.fromkeys(table.select_dtypes(exclude="number"), object))
kinds = {
    name: {"sdtype": "numerical" if pd.api.types.is_numeric_dtype(cells) else "categorical"}
    for name, cells in table.items()
}
metadata = Metadata.load_from_dict({"tables": {"students": {"columns": kinds}}})
started = perf_counter()
synthesizer = CTGANSynthesizer(metadata, epochs=epochs)
synthesizer.fit({"students": table})
made = synthesizer.sample(rows)["students"]
print(perf_counter() - started)
made.to_parquet("made.parquet")
