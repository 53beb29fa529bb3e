# Stamps of forewarn's code and libraries. `forewarn run` keeps this file up to date.
tables: unstamped
models: unstamped
synthesis: unstamped
compare: unstamped
explain: unstamped
drivers: unstamped
causal: unstamped
watchlist: unstamped
report: unstamped
