# Build with `scripts/package-conda`. Unlike the portable packages, this one uses conda-forge's shared libraries.
context:
  version: ${{ env.get("PROFDB_VERSION") }}

package:
  name: profdb
  version: ${{ version }}

source:
  path: ../..

build:
  script: CMAKE_GENERATOR=Ninja ${{ PYTHON }} -m pip install . --no-deps --no-build-isolation --verbose

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - cmake
    - ninja
    - pkg-config
    - esbuild
  host:
    - python
    - pip
    - scikit-build-core
    - pybind11
    - libsqlite
    - sqlitecpp
    - cli11
    - elfutils
    - fmt
    - libboost-headers
    - nlohmann_json
    - rapidjson
    - re2
    - tomlplusplus
    - xxhash
    - zlib
    - zstd
  run:
    - python

tests:
  - python:
      imports: [profdb]
      pip_check: false
  - files:
      source: [synthetic/]
    script:
      - python -m synthetic reports
      - profdb ingest reports
      - profdb rules run
      - profdb compare build-01 build-02

about:
  summary: A profiling database for Nsight Compute runs
