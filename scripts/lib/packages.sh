# shellcheck shell=bash
# What profdb needs from the system, and how to get it. Sourced by the scripts.

build_packages=(
  g++ cmake ninja-build pkg-config python3 python3-dev pybind11-dev
  libsqlite3-dev libsqlitecpp-dev libcli11-dev libprotozero-dev libzstd-dev libxxhash-dev libelf-dev libre2-dev
  libfmt-dev nlohmann-json3-dev libcsv-dev libtomlplusplus-dev libboost-math-dev libdtl-dev libjs-chart.js
  rapidjson-dev zlib1g-dev libboost-dev esbuild
)
test_packages=(libgmock-dev librapidcheck-dev python3-pytest python3-yaml git sqlite3 zstd)

# The same from conda-forge, with a compiler whose programs need only glibc 2.28. cmake/pinned.cmake has the rest.
# Later builds of SQLite would bring 30 MB of ICU into the packages.
conda_toolchain=(
  gcc=14 gxx=14 "sysroot_linux-$([[ $(uname -m) == aarch64 ]] && echo aarch64 || echo 64)=2.28"
  cmake ninja pkg-config python=3.11 pybind11 perl six
  libsqlite=3.50 sqlitecpp cli11 zstd xxhash elfutils re2 fmt nlohmann_json tomlplusplus libboost-headers
  rapidjson zlib esbuild
  gtest gmock rapidcheck pytest pyyaml sqlite=3.50
)

# What is downloaded or built outside the checkout is kept here.
export PROFDB_TOOL_CACHE=${PROFDB_TOOL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/profdb}

# from_conda_forge FOLDER PACKAGE...: installs them there, unless that has been done.
from_conda_forge() {
  [[ -e $1/.complete ]] && return
  local installer
  installer=$(type -P micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" | head -n 1) || true
  if [[ ! $installer ]]; then
    echo "These packages are needed: ${*:2}" >&2
    echo "Put micromamba or conda on PATH, and they are installed from conda-forge, without root." >&2
    exit 2
  fi
  echo "Installing ${*:2} into $1" >&2
  "$installer" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
  touch "$1/.complete"
}

# conda_folder NAME PACKAGE...: prints the folder that has just these packages, after installing them.
conda_folder() {
  local folder
  folder=$PROFDB_TOOL_CACHE/$1-$(cksum <<<"${*:2}" | cut -d' ' -f1)
  from_conda_forge "$folder" "${@:2}" && echo "$folder"
}

ensure_nsight_compute() { from_conda_forge "$PROFDB_TOOL_CACHE/ncu-$1" --no-deps "nsight-compute=$1"; }

# Makes this shell, and the scripts that it starts, build with conda-forge's compiler and libraries.
use_conda_toolchain() {
  toolchain=$(conda_folder toolchain "${conda_toolchain[@]}") || exit
  export PROFDB_TOOLCHAIN=conda PATH=$toolchain/bin:$PATH CC=$toolchain/bin/gcc CXX=$toolchain/bin/g++
  export CMAKE_PREFIX_PATH=$toolchain PKG_CONFIG_LIBDIR=$toolchain/lib/pkgconfig:$toolchain/share/pkgconfig
  # The system's headers and libraries belong to another glibc.
  export CMAKE_TOOLCHAIN_FILE=$PWD/cmake/only_conda.cmake
}

# Prints those of the named Debian packages that are not installed.
missing_packages() {
  local package
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] || echo "$package"
  done
}

# Installs those of the named Debian packages that are missing.
ensure_packages() {
  local missing as_root=()
  mapfile -t missing < <(missing_packages "$@")
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get -qq update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

# Whether the system has the named Debian packages, or can get them. Before fmt 9 and GCC 12, which came with
# Debian 12 and Ubuntu 24.04, they are too old.
system_can_provide() {
  # shellcheck source=/dev/null
  [[ $(. /etc/os-release && echo "$ID-${VERSION_ID:-99}") =~ ^(debian-(1[2-9]|[2-9][0-9])|ubuntu-(2[4-9]|[3-9])) ]] &&
    { [[ ! $(missing_packages "$@") ]] || ((EUID == 0)) || sudo -n true 2>/dev/null; }
}

# ensure_toolchain DEBIAN_PACKAGE...: gets them with apt where that is possible, and else conda-forge's toolchain.
# PROFDB_TOOLCHAIN chooses: apt, conda, or none for a compiler and libraries of your own.
ensure_toolchain() {
  : "${PROFDB_TOOLCHAIN:=$(system_can_provide "$@" && echo apt || echo conda)}"
  case $PROFDB_TOOLCHAIN in
    apt) ensure_packages "$@" ;;
    conda) use_conda_toolchain ;;
    none) ;;
    *) echo "PROFDB_TOOLCHAIN must be apt, conda or none, not '$PROFDB_TOOLCHAIN'." >&2 && exit 2 ;;
  esac
}
