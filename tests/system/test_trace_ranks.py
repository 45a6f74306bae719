"""Communication, and the ranks of one job."""

import json

import pytest

from synthetic.torch_program import TorchProgram

ALL_REDUCE = {
    "Collective name": "allreduce",
    "In msg nelems": 500_000,
    "Out msg nelems": 500_000,
    "dtype": "BFloat16",
    "Group size": 4,
    "Process Group Name": "0",
}


def communication_us(cli, program, *options):
    cli("ingest", program.write(cli.folder / "trace.json"))
    return cli.json("timeline", *options)["devices"][0]["communication_ns"] / 1000


def test_evidence_comes_before_names_and_holds_for_all_launches_of_a_kernel(cli):
    program = TorchProgram()
    program.launch("by_its_fields", 1, **ALL_REDUCE)
    program.run("record_param_comms", [], "by_its_operator", 2)
    program.ran(program.call("cudaGraphLaunch"), "by_its_operator", 4)
    program.run("_C_custom_ar::all_reduce", [], "by_the_name_of_its_operator", 8)
    program.launch("void dpsk::ep::internode::dispatch<8>(int*)", 16)
    program.run("aten::all", [], "all_reduce_rows", 32)
    with program.operator("c10d::allgather_"):
        program.run("aten::copy_", [], "unpack", 64)
    program.launch("small_reduce_kernel", 128)
    program.launch("SmallReduce", 256)
    program.run("symm_mem::fused_all_gather_matmul", [], "gemm", 512)
    program.launch("oneShotAllReduceKernel", 1024)
    assert communication_us(cli, program) == 31 + 1024


def test_the_collectives_have_all_communication_whether_it_is_described_or_not(cli):
    program = TorchProgram()
    program.launch("ncclDevKernel_Generic", 30, **ALL_REDUCE)
    program.launch("ncclDevKernel_Generic", 20)
    assert communication_us(cli, program) == 50
    listed = [(it["name"], it["total_ns"]) for it in cli.json("timeline")["collectives"]]
    assert listed == [("allreduce", 30_000), ("ncclDevKernel_Generic", 20_000)]


def test_the_settings_name_more_kernels_also_after_ingest(cli):
    for run, us in {"trace": 1000, "waited": 1500}.items():
        program = TorchProgram()
        for _ in range(4):
            program.launch("gemm", 1000), program.launch("my_exchange_v2", us)
        cli("ingest", program.write(cli.folder / f"{run}.json"))
    cli("compare", "trace", "waited", status=1)
    (cli.folder / "profdb.toml").write_text('communication = ["my_exchange*"]')
    cli("compare", "trace", "waited")
    timeline = cli.json("timeline", "trace")
    assert timeline["devices"][0]["exposed_communication_ns"] == 4e6
    assert [it["rule"] for it in timeline["findings"]] == ["ExposedCommunication"]
    assert [it["rule"] for it in cli.json("findings", "--run", "trace")] == ["ExposedCommunication"]


def write_rank(cli, rank, describe):
    """Rank 1 comes 50 ms late, and both end together."""
    program = TorchProgram(1e6 + 50_000 * rank)
    describe(program, 60_000 - 50_000 * rank)
    top = {"distributedInfo": {"rank": rank}, "baseTimeNanoseconds": 1_700_000_000 * 10**9}
    return program.write(cli.folder / f"{rank}.json", **top)


def by_kernel(program, us):
    program.launch("ncclDevKernel_Generic", us, **ALL_REDUCE)


def by_operator(program, us):
    with program.operator("record_param_comms", **ALL_REDUCE), program.range("nccl:all_reduce"):
        program.launch("ncclDevKernel_Generic", us)


@pytest.mark.parametrize("describe", [by_kernel, by_operator])
def test_a_collectives_wait_for_the_last_rank_is_apart_from_its_transfer(cli, describe):
    cli("ingest", write_rank(cli, 0, describe), "--run", "job")
    assert cli.json("timeline")["collectives"][0]["wait_ns"] is None
    cli("ingest", write_rank(cli, 1, describe), "--run", "job")
    assert cli.json("timeline")["collectives"] == [
        {
            "name": "allreduce",
            "process_group": "0",
            "group_size": 4,
            "bytes": 1_000_000,
            "traced_ranks": 2,
            "count": 2,
            "total_ns": 70e6,
            "wait_ns": 50e6,
            "bytes_per_second": 1e8,
            "bus_bytes_per_second": 1.5e8,
        }
    ]


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_ranks_of_a_run_are_on_one_clock(cli, order):
    for rank in order:
        cli(
            "ingest",
            write_rank(cli, rank, lambda it, us: it.launch("ncclKernel_AllReduce", us)),
            "--run",
            "job",
        )
    first, second = cli.sql(
        "SELECT start_ns, start_ns + duration_ns FROM actions JOIN reports USING (report_id) ORDER BY rank"
    )
    assert (second[0] - first[0], second[1]) == (50e6, first[1])
    assert cli.json("timeline")["collectives"][0]["wait_ns"] == 50e6
    cli("export", "--format", "trace", "-o", "out.json")
    events = json.loads((cli.folder / "out.json").read_text())["traceEvents"]
    assert sorted((it["ts"], it["dur"]) for it in events if it.get("cat") == "kernel") == [
        (5, 60_000),
        (50_005, 10_000),
    ]


@pytest.mark.parametrize("pids", [['"[TP00] 83"', '"[TP01] 83"'], ["83", "84"]])
def test_ranks_that_were_merged_into_one_file_are_refused(cli, pids):
    program = TorchProgram()
    program.launch("k", 10)
    program.events = [it.replace('"pid": 4242', f'"pid": {pid}') for pid in pids for it in program.events]
    assert "several ranks" in cli("ingest", program.write(cli.folder / "trace.json"), status=2).stderr
