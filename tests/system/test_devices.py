"""A GPU's vendor and warp size, and the advice that depends on them."""

import pytest
from test_released_formats import unpacked, upgrade

from synthetic import demo_report
from synthetic.pytorch import A100, event, write_trace

MI300X = {"id": 0, "name": "AMD Instinct MI300X", "computeMajor": 9, "computeMinor": 4, "numSms": 304}
DEVICES = "SELECT vendor, warp_size FROM devices"


def trace(path, gpus, call=None, *, block=256, device=0, **top):
    shape = {"grid": [100, 1, 1], "block": [block, 1, 1]}
    events = [event("kernel", "scale", 9000, 50_000, device=device, stream=7, correlation=1, **shape)]
    if call:
        events.append(event("cuda_runtime", call, 1000, 500, correlation=1))
    return write_trace(path, events, {"deviceProperties": gpus, **top})


@pytest.mark.parametrize(
    "gpus, call, more, expected",
    [
        ([A100], None, {}, ("NVIDIA", 32)),
        ([], "cudaLaunchKernel", {}, ("NVIDIA", 32)),
        ([], "hipLaunchKernel", {}, ("AMD", 64)),
        ([MI300X], None, {}, ("AMD", 64)),
        ([{**MI300X, "warpSize": -1}], None, {}, ("AMD", 64)),
        ([{**MI300X, "name": "", "warpSize": 64}], "cudaMalloc", {"roctracer_version": 4.1}, ("AMD", 64)),
        ([{"name": "AMD Radeon RX 7900", "computeMajor": 11}], None, {}, ("AMD", 32)),
        ([{"name": "AMD Radeon RX 7900", "warpSize": 32}], None, {"device": 2}, ("AMD", 32)),
        ([{"name": "Other", "warpSize": 16}], None, {}, (None, 16)),
        ([], None, {}, (None, None)),
    ],
)
def test_what_a_pytorch_trace_tells(cli, gpus, call, more, expected):
    cli("ingest", trace(cli.folder / "trace.json", gpus, call, **more))
    assert cli.sql(DEVICES) == [expected]


def test_nameless_gpus_of_two_vendors_are_two_devices(cli):
    for call in ("cudaLaunchKernel", "hipLaunchKernel"):
        cli("ingest", trace(cli.folder / f"{call}.json", [], call))
    assert cli.sql(DEVICES) == [("NVIDIA", 32), ("AMD", 64)]


def test_advice_for_an_amd_gpu_is_in_its_own_terms(cli):
    for name, gpu in [("nvidia", A100), ("amd", {**MI300X, "warpSize": 64})]:
        cli("ingest", trace(cli.folder / f"{name}.json", [gpu], block=32))
        cli("rules", "run", "--run", name)
    assert cli.sql("SELECT title, message FROM findings ORDER BY title") == [
        (
            "Partial wavefronts",
            "A block size of 32 leaves 50% of the lanes of its wavefronts empty. "
            "Make the block size a multiple of 64.",
        ),
        (
            "Small grid",
            "The grid has 100 blocks for 304 compute units, so 67% of them get no work. "
            "Split the work into more and smaller blocks, or run other kernels beside it on other streams.",
        ),
    ]


def test_real_traces_of_amd_gpus(cli, corpus):
    models = corpus / "models"
    cli("ingest", models / "bert-mi300.json.gz", models / "vllm-decode-amd.json.gz")
    assert cli.sql(DEVICES) == [("AMD", 64)] * 2


@pytest.mark.parametrize("version", [1, 2])
def test_new_runs_share_the_devices_and_nvtx_states_of_an_upgraded_database(tmp_path, version):
    old = unpacked(tmp_path, version)
    upgrade(old)
    shared = "SELECT (SELECT count(*) FROM devices), (SELECT count(*) FROM _nvtx_states)"
    before = old.sql(shared)
    assert set(old.sql(DEVICES)) == {("NVIDIA", 32)} and min(before[0]) > 0
    old("ingest", demo_report(10).write(tmp_path / "build-10.ncu-rep"))
    assert old.sql(shared) == before


@pytest.mark.parametrize(
    "call, capability, expected",
    [
        ("hip", None, ("AMD", 64)),
        ("hip", "9.4", ("AMD", 64)),
        ("hip", "11.0", ("AMD", 32)),
        ("cuda", None, ("NVIDIA", 32)),
        ("other", None, (None, None)),
    ],
)
def test_an_upgrade_tells_a_nameless_gpus_vendor_by_its_calls(tmp_path, call, capability, expected):
    old = unpacked(tmp_path, 2)
    old.sql("UPDATE _reports SET format = 'pytorch-trace' WHERE format = 'nsys-sqlite'")
    old.sql("UPDATE _api_names SET name = ? || api_name_id", call)
    old.sql("UPDATE _devices SET name = NULL, compute_capability = ?", capability)
    upgrade(old)
    traced = "SELECT device_id FROM actions WHERE name = 'traced'"
    assert old.sql(f"{DEVICES} WHERE device_id IN ({traced})") == [expected]
