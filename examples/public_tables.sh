#!/usr/bin/env bash
# Runs a study of each public data set, in the folder given. README.md here says where they are from.
set -euo pipefail
data=${FOREWARN_DATA:?name the folder of data sets in FOREWARN_DATA}
out=${1:-studies}

# The second semester comes too late to warn anyone.
forewarn init "$out/dropout" --data "$data/uci_dropout/data.csv" \
  --target Target --at-risk Dropout --exclude "2nd sem"

# Grades run from 0 to 20, and 10 is a pass.
forewarn init "$out/maths" --data "$data/uci_student_performance/student-mat.csv" --target G3 --cuts 10
forewarn init "$out/portuguese" --data "$data/uci_student_performance/student-por.csv" --target G3 --cuts 10

forewarn init "$out/xapi" --data "$data/xapi_edu/xAPI-Edu-Data.csv" --target Class --at-risk L

forewarn init "$out/oulad" --lms oulad --data "$data/oulad" --day 28

for study in dropout maths portuguese xapi oulad; do
  forewarn run "$out/$study"
done
