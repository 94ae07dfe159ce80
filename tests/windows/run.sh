#!/usr/bin/env bash
# Runs pytest on Python for Windows, under Wine. The arguments go to pytest.
# It needs micromamba, and installs Wine itself if it is root on Debian.
set -euo pipefail
cd "$(dirname "$0")/../.."

home=$PWD/.venv-windows
export WINEPREFIX=$home/wine WINEDEBUG=-all
unset PYTHONDONTWRITEBYTECODE  # Otherwise each worker compiles its imports again.
# Use Microsoft's own C library, which comes with Python. Leave out .NET, HTML and the debugger.
export WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml,winedbg.exe=d'

if ! command -v wine >/dev/null && command -v apt-get >/dev/null && [ "$(id -u)" = 0 ]; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends \
    wine wine64 binutils >/dev/null
fi
for program in wine ld micromamba; do
  command -v $program >/dev/null || { echo "Install $program, and try again." >&2; exit 2; }
done

# Under Wine, Python's standard streams must be pipes.
windows() { : | wine "$@" 2>&1 | cat; }

if [ ! -e "$home/venv/pyvenv.cfg" ]; then
  micromamba create -y -q -p "$home/python" -c conda-forge --platform win-64 python=3.11
  windows winecfg -v win10
  # ms-toollib asks for random bytes from a library that Wine 8 lacks, so forward that one call.
  echo 'EXPORTS ProcessPrng = advapi32.SystemFunction036' >"$home/random.def"
  ld -m i386pep --shared --entry 0 "$home/random.def" -o "$home/python/bcryptprimitives.dll"
  windows "$home/python/python.exe" -m venv --without-pip .venv-windows/venv
fi

packages=$home/venv/Lib/site-packages
stamp=$packages/checkout.pth
if [ pyproject.toml -nt "$stamp" ] || [ tests/windows/run.sh -nt "$stamp" ]; then
  rm -rf "$packages"
  # pip can install only wheels for another system, and frozendict 1.2 has none.
  .venv/bin/python -m pip wheel --quiet --no-deps --wheel-dir "$home/wheels" frozendict==1.2
  .venv/bin/python -m pip install --quiet --no-compile --target "$packages" \
    --platform win_amd64 --python-version 3.11 --only-binary :all: --find-links "$home/wheels" \
    '.[clips,dask,pictures,replays]' colorama hatchling hypothesis ipykernel nbclient pip \
    playwright pytest pytest-timeout
  rm -r "$packages"/{agent,rules,testcases}
  echo ../../../.. >"$stamp"
fi

windows "$home/venv/Scripts/python.exe" -m pytest -ra -p tests.windows.wine --timeout 300 "$@"
