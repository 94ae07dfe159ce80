#!/usr/bin/env bash
# Gradescope runs this once, from /autograder/source, when it builds the autograder.
set -e
cd "$(dirname "$0")"
python3 -c 'import ensurepip' || { apt-get update && apt-get install -y python3 python3-venv; }
python3 -m venv ../venv
../venv/bin/pip install "./{{ wheel }}[clips]"
