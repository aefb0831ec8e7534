#!/bin/sh
# usage: fuzz/build.sh DIRECTORY
# Copies the checkout to DIRECTORY and builds it there with sanitisers and Cython's own checks.
set -e
mkdir -p "$1"
git ls-files -z --cached --others --exclude-standard | tar -c --null -T - |
    tar -x -C "$1" --keep-newer-files --warning=no-ignore-newer
cd "$1"
# A module's first line overrides setup.py, so its checks are turned on in the copy.
grep -rlE '^# cython:.*check=False' ebl_nlg | xargs -r sed -i '1s/check=False/check=True/g'
EBL_NLG_CHECKED=1 CC="${CC:-clang}" "${PYTHON:-python}" setup.py -q build_ext -i
touch build/checked
