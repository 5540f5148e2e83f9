"""Follows docs/clusters.md, word for word, on a constructed job with one late rank."""
import os
import pathlib
import re
import shutil
import subprocess
import unittest

from harness import LULL, LullTest, event

RECIPE = pathlib.Path(__file__).resolve().parents[2] / "docs" / "clusters.md"
ALL_REDUCE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL(ncclDevKernelArgsStorage<4096ul>)"
N_RANKS = 12
LATE_RANK = 10


def rank_trace(rank):
    events = []
    for step in range(12):
        start = 1000 + step * 60_000
        ready = start + (30_000 if rank == LATE_RANK else 100 + 10 * rank) + 37 * (step % 5)
        end = start + 59_000 + 130 * (step % 3)
        events += [event("user_annotation", "load batch", start, ready - start),
                   event("cuda_runtime", "cudaLaunchKernel", ready, 10, correlation=3 * step + 1),
                   event("cuda_runtime", "cudaLaunchKernel", ready + 20, 10, correlation=3 * step + 2),
                   event("cuda_runtime", "cudaDeviceSynchronize", ready + 40, end - ready - 30, correlation=3 * step + 3),
                   event("kernel", "backward", ready + 15, 25_000, correlation=3 * step + 1),
                   event("kernel", ALL_REDUCE, ready + 25_017, end - ready - 25_017, correlation=3 * step + 2)]
    return {"schemaVersion": 1, "distributedInfo": {"backend": "nccl", "rank": rank, "world_size": N_RANKS},
            "baseTimeNanoseconds": 1_700_000_000 * 10**9, "traceEvents": events}


@unittest.skipUnless(shutil.which("parallel") and shutil.which("jq"), "needs GNU parallel and jq")
class Recipe(LullTest):
    def test_finds_the_late_rank(self):
        (self.folder / "captures").mkdir()
        for rank in range(N_RANKS):
            self.write_trace(f"captures/rank{rank}.json", rank_trace(rank))
        script = "".join(re.findall(r"```sh\n(.*?)```", RECIPE.read_text(), re.DOTALL))
        path = os.path.dirname(LULL) + os.pathsep + self.env["PATH"]
        subprocess.run(["sh", "-ec", script], cwd=self.folder, stdout=subprocess.DEVNULL, check=True,
                       env={**self.env, "PATH": path, "HOME": str(self.root), "TMPDIR": str(self.root)})

        ranks = [line.split("\t") for line in (self.folder / "ranks.tsv").read_text().splitlines()]
        self.assertEqual(len(ranks), N_RANKS)
        self.assertEqual(ranks[0][2:], [f"rank{LATE_RANK}.json", "host-compute"])
        chain = self.ask("stalls", "pair.json.gz")["findings"][0]["occurrences"][0]["chain"]
        self.assertIn(f"Rank {LATE_RANK}", chain[-1]["track"])


if __name__ == "__main__":
    unittest.main()
