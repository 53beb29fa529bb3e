# The scoring date, and the checkpoints that current courses have reached on it.
# `forewarn run` keeps this file up to date. A plain table needs neither.
today:
  date: null
  days: []
