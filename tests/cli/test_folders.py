"""Which files in a folder make a capture, and which of them may be replaced."""
import gzip
import json
import re
import shutil
import unittest

from harness import LullTest, capture, event, starved_trace

BASE_NS = 1_700_000_000 * 10**9


def recorded_at(seconds, kernels):
    return {**starved_trace(kernels), "baseTimeNanoseconds": BASE_NS + seconds * 10**9}


class Cycles(LullTest):
    def write_cycles(self):
        for cycle in range(3):
            self.write_trace(f"host_100.{cycle + 1}000.pt.trace.json", recorded_at(60 * cycle, [f"cycle{cycle}"] * 4))

    def test_are_one_process_on_one_gpu(self):
        self.write_cycles()
        info = self.ask("info", ".")
        self.assertEqual((len(info["gpus"]), len(info["sources"]), info["counts"]["kernels"]), (1, 3, 12))
        self.assertEqual(info["gpus"][0]["busy_ns"], 12 * 10**6)
        self.assertRegex(" ".join(info["warnings"]), "3 cycles")

    def test_keep_equal_correlation_ids_apart(self):
        self.write_cycles()
        self.lull("export", ".", "-o", "../all.json")
        text = (self.root / "all.json").read_text()
        for link in range(1, 13):
            self.assertEqual(len([line for line in text.splitlines() if f'"link":{link},' in line.replace("}", ",")]), 2)

    def test_a_copy_of_one_counts_once(self):
        self.write_cycles()
        shutil.copy(self.folder / "host_100.2000.pt.trace.json", self.folder / "interesting.json")
        info = self.ask("info", ".")
        self.assertEqual((len(info["gpus"]), info["counts"]["kernels"]), (1, 12))

    def test_step_numbers_tell_one_schedule_from_two(self):
        for later_step, n_gpus in (7, 1), (2, 2):
            for cycle, step in enumerate((2, later_step)):
                trace = recorded_at(60 * cycle, ["a"] * 4)
                for item in trace["traceEvents"]:
                    if "correlation" in item["args"]:
                        item["args"]["correlation"] += 100 * cycle
                trace["traceEvents"].append(event("user_annotation", f"ProfilerStep#{step}", 900, 300_000))
                self.write_trace(f"trace{cycle}.json", trace)
            self.assertEqual(len(self.ask("info", ".")["gpus"]), n_gpus)

    def test_runs_with_the_same_pid_are_separate(self):
        self.write_trace("before.json", recorded_at(0, ["a"] * 4))
        self.write_trace("after.json", recorded_at(60, ["a"] * 4))
        self.assertRegex(self.lull("stalls", ".").stderr, "2 separate runs.*lull compare")


class Crops(LullTest):
    def test_beside_their_capture_count_once(self):
        for name in ("example", "torch-stalls", "jax"):
            folder = self.folder / name
            folder.mkdir()
            whole = shutil.copy(capture(name), folder)
            alone = self.ask("info", folder)
            self.lull("export", whole, "--finding", "1", "-o", folder / "a.json.gz")
            self.lull("export", whole, "--from", str(alone["end_ns"] // 2) + "ns", "--redact", "-o", folder / "z.json")
            info = self.ask("info", folder)
            self.assertEqual(info["counts"], alone["counts"], name)
            self.assertEqual(sum("is a crop" in warning for warning in info["warnings"]), 2, name)

    def test_of_separate_runs_keep_them_apart(self):
        self.write_trace("before.json", recorded_at(0, ["a"] * 40))
        self.write_trace("after.json", recorded_at(60, ["a"] * 4))

        def judge(*files):
            stalls = self.ask("stalls", *files)
            return (stalls["run_ns"], stalls["phases"], stalls["largest_gain_percent"],
                    [(finding["cause"], finding["total_ns"], finding["gain_ns"]) for finding in stalls["findings"]],
                    re.findall(r"[\d.]+%", self.lull("info", *files).stdout))

        for alignment in "clocks", "starts":
            self.lull("export", ".", "--align", alignment, "-o", "../both.json")
            self.lull("export", "../both.json", "--redact", "-o", "../again.json")
            for crop in "../both.json", "../again.json":
                self.assertEqual(judge(crop), judge(".", "--align", alignment))
                self.assertRegex(self.lull("stalls", crop).stderr, "2 separate runs")

        self.lull("export", ".", "--track", "after.json", "-o", "../one.json")
        self.assertNotIn("separate runs", self.lull("stalls", "../one.json").stderr)

    def test_of_another_capture_stay(self):
        self.write_trace("a.json", recorded_at(0, ["a"] * 4))
        self.lull("export", "a.json", "-o", "crop.json")
        self.write_trace("a.json", recorded_at(60, ["a"] * 4))
        self.assertEqual(self.ask("info", ".")["counts"]["kernels"], 8)


class Overwriting(LullTest):
    def test_spares_captures_that_lull_did_not_make(self):
        self.write_trace("rank1.json", starved_trace(["a"]))
        trace = json.dumps(starved_trace(["b"])).encode()
        for name, contents in {"rank0.json": trace, "rank0.json.gz": gzip.compress(trace),
                               "cut.json.gz": gzip.compress(trace)[:30], "odd.json": capture("free").read_bytes()}.items():
            (self.folder / name).write_bytes(contents)
            self.assertIn("--force", self.lull("export", "-o", name, "rank1.json", status=1).stderr)
            self.assertEqual((self.folder / name).read_bytes(), contents)

            self.lull("export", "-o", name, "rank1.json", "--force")
            self.lull("export", "-o", name, "rank1.json", "--redact")
        self.lull("export", "-o", "rank1.json", "rank1.json", "--force", status=1)

    def test_a_report_takes_its_old_pictures_along(self):
        self.lull("report", capture("example"), "-o", "my report.md")
        self.assertIn("my report-2.png", self.files())
        self.lull("screenshot", capture("example"), "-o", "my report-99.png")
        self.lull("report", self.write_trace("a.json", starved_trace(["a"], pause_us=0)), "--redact", "-o", "my report.md")
        self.assertEqual(self.files(), ["a.json", "my report-99.png", "my report-overview.png", "my report.md"])


class Hangs(LullTest):
    def test_last_kernel_is_kept(self):
        trace = starved_trace(["a"] * 4)
        trace["traceEvents"] += [event("cuda_runtime", "cudaLaunchKernel", 300_000, 10, correlation=9),
                                 event("cuda_runtime", "cudaDeviceSynchronize", 300_020, 1800e6, correlation=10),
                                 event("kernel", "hung", 300_015, 1800e6, correlation=9)]
        info = self.ask("info", self.write_trace("a.json", trace))
        self.assertEqual((info["counts"]["kernels"], info["skipped"]), (5, 0))


if __name__ == "__main__":
    unittest.main()
