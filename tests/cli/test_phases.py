"""The outline of a run: its phases, the edges of its capture, and its steps."""
import unittest

from sketch import MS, Sketch, SketchTest, everything, outline


def work(sketch, steps=10):
    for _ in sketch.steps(steps):
        sketch.launch("forward", 4 * MS)
        sketch.launch("backward", 6 * MS)
        sketch.synchronize()
    return sketch


def lengths_ns(answer):
    return {phase["phase"]: phase["end_ns"] - phase["start_ns"] for phase in answer["phases"]}


def whole_program():
    sketch = Sketch()
    sketch.call("Malloc", 400 * MS)
    for step in sketch.steps(11):
        sketch.launch("forward", 4 * MS)
        if step == 0:
            sketch.call("LibraryLoadData", 150 * MS)
        sketch.launch("backward", 6 * MS)
        sketch.synchronize()
        sketch.spend("log", 2 * MS if 0 < step < 10 else 0)
    sketch.call("FreeHost", 300 * MS)
    return sketch


class Phases(SketchTest):
    def test_cover_the_run_in_order(self):
        answer = self.stalls(whole_program())
        phases = answer["phases"]
        self.assertEqual([phase["phase"] for phase in phases], ["set-up", "warm-up", "steady", "teardown"])
        self.assertEqual([phase["start_ns"] for phase in phases] + [answer["end_ns"]],
                         [answer["start_ns"]] + [phase["end_ns"] for phase in phases])
        for length_ns, length in zip(lengths_ns(answer).values(), (400 * MS, 156 * MS, 118 * MS, 300 * MS)):
            self.assert_near(length_ns, length, 0.01)
        self.assertEqual(answer["run_ns"], lengths_ns(answer)["steady"])
        self.assertEqual(answer["startup_ns"], lengths_ns(answer)["set-up"] + lengths_ns(answer)["warm-up"])

    def test_order_the_findings(self):
        answer = self.stalls(whole_program())
        self.assertEqual([(finding["phase"], finding["startup"]) for finding in everything(answer)],
                         [("steady", False), ("set-up", True), ("warm-up", True), ("teardown", False)], outline(answer))

    def test_shares_are_the_steady_states(self):
        answer = self.stalls(whole_program())
        self.assertAlmostEqual(answer["largest_gain_percent"], 100 * 18 / 118, delta=0.5)
        self.assertRegex(answer["verdict"], "^The largest gain.*Start-up takes another 556 ms")
        self.assert_near(answer["steps"]["mean_ns"], 11800, 0.01)

    def test_a_slow_first_step_that_sets_nothing_up_is_steady(self):
        sketch = Sketch()
        for step in sketch.steps(10):
            sketch.launch("forward", 4 * MS)
            sketch.spend("sort", 150 * MS if step == 0 else 0)
            sketch.launch("backward", 6 * MS)
            sketch.synchronize()
        finding = self.stalls(sketch)["findings"][0]
        self.assertEqual((finding["culprit"], finding["phase"]), ("sort", "steady"))

    def test_a_stray_late_call_does_not_stretch_the_run(self):
        for stray in lambda sketch: sketch.call("GetDevice"), Sketch.download:
            sketch = work(Sketch())
            sketch.run(5000 * MS)
            stray(sketch)
            answer = self.stalls(sketch)
            self.assert_near(answer["run_ns"], 100 * MS, 0.01)
            self.assert_calm(answer)


class Edges(SketchTest):
    def test_the_gpu_is_not_idle_before_a_capture_that_begins_in_mid_run(self):
        sketch = Sketch()
        sketch.launch("launched before the capture", 80 * MS)
        sketch.events.clear()
        answer = self.stalls(work(sketch))
        self.assert_near(answer["run_ns"], 100 * MS, 0.01)
        self.assert_calm(answer)
        self.assertLessEqual({finding["cause"] for finding in everything(answer)}, {"missing-records"})
        self.assertLess(answer["gpus"][0]["idle_ns"] - answer["gpus"][0]["idle_by_cause"].get("no-work", 0), 10**6)

    def test_launches_still_queued_at_the_end_are_not_lost(self):
        sketch = Sketch()
        for _ in sketch.steps(40):
            sketch.launch("solve", 10 * MS)
            sketch.run(5 * MS)
        sketch.events = [item for item in sketch.events if item["ts"] + item["dur"] <= sketch.now]
        answer = self.stalls(sketch)
        self.assertEqual(outline(answer), [])
        self.assertEqual((answer["gpus"][0]["missing_records_ns"], answer["warnings"]), (0, []))

    def test_launches_that_were_waited_for_are_lost(self):
        sketch = work(Sketch())
        sketch.events = [item for item in sketch.events if item["cat"] != "kernel" or not 40 * MS < item["ts"] < 60 * MS]
        answer = self.stalls(sketch)
        self.assertEqual([finding["cause"] for finding in everything(answer)], ["missing-records"])
        self.assert_near(answer["gpus"][0]["missing_records_ns"], 20 * MS)

    def test_the_time_between_profiling_cycles_is_no_stall(self):
        sketch = Sketch()
        for cycle in range(3):
            for step in range(4):
                with sketch.inside(f"ProfilerStep#{100 * cycle + step}"):
                    sketch.launch("solve", 10 * MS)
                    sketch.synchronize()
            self.write_trace(f"host_100.{cycle + 1}000.pt.trace.json", sketch.trace())
            sketch.events = []
            sketch.run(60_000 * MS)
        answer = self.ask("stalls", ".")
        self.assert_near(answer["run_ns"], 120 * MS, 0.01)
        self.assertEqual((answer["steps"]["count"], answer["steps"]["slow_count"], answer["bound"]), (12, 0, "compute"))
        self.assert_calm(answer)


def frames(wait):
    """Ten steps of 100 ms, in each of which the GPU works for about 20 ms."""
    sketch = Sketch()
    for step in sketch.steps(10):
        sketch.launch("render", 18 * MS + 1 * MS * (step % 5))
        sketch.synchronize()
        wait(sketch, 1000 + (step + 1) * 100 * MS - sketch.now)
    return sketch


class Steps(SketchTest):
    def test_a_single_marker_counts_and_its_layers_do_not(self):
        for marker in "ProfilerStep#7", "execute_context_0(0)_generation_8(8)":
            sketch = Sketch()
            with sketch.inside(marker):
                for layer in range(24):
                    with sketch.inside(f"layer {layer}"), sketch.inside("aten::linear"):
                        sketch.launch("gemm", 1 * MS)
                sketch.synchronize()
            steps = self.stalls(sketch)["steps"]
            self.assertEqual((steps["name"], steps["count"]), (marker, 1))
            self.assert_near(steps["median_ns"], 24 * MS, 0.01)

    def test_without_markers_the_optimizer_ends_a_step(self):
        sketch = Sketch()
        for step in range(4):
            for _ in range(20 + step):
                with sketch.inside("autograd::engine::evaluate_function: MmBackward0"), sketch.inside("MmBackward0", "cpu_op"):
                    sketch.run(200)
                    sketch.launch("layer", 300)
            with sketch.inside("Optimizer.step#SGD.step"):
                sketch.launch("update", 300)
        steps = self.stalls(sketch)["steps"]
        self.assertEqual((steps["name"], steps["count"]), ("Optimizer.step#SGD.step", 4))

    def test_a_graph_is_a_step_and_its_layers_are_not(self):
        sketch = Sketch()
        for _ in range(5):
            sketch.launch_graph(["attend", "project"] * 12, 200)
        self.assertEqual(self.stalls(sketch)["steps"]["count"], 5)

    def test_are_timed_where_their_work_runs(self):
        sketch = Sketch()
        for _ in sketch.steps(10):
            sketch.launch("solve", 10 * MS)
        sketch.synchronize()
        steps = self.stalls(sketch)["steps"]
        self.assertEqual((steps["count"], steps["slow_count"]), (10, 0))
        self.assert_near(steps["median_ns"], 10 * MS, 0.01)
        self.assert_near(steps["mean_ns"], 10 * MS, 0.01)

    def test_a_stretch_has_its_own_steps_and_gains(self):
        sketch = Sketch()
        for step in sketch.steps(20):
            sketch.launch("forward", 4 * MS)
            sketch.synchronize()
            sketch.spend("shuffle", 90 * MS if step < 10 else 10 * MS)
            sketch.launch("backward", 6 * MS)
            sketch.synchronize()
        self.assert_near(self.stalls(sketch)["findings"][0]["gain_ns"], 1000 * MS)
        answer = self.stalls(sketch, "--from", "1.102s")
        self.assertEqual(answer["steps"]["count"], 5)
        self.assert_near(answer["steps"]["median_ns"], 20 * MS)
        self.assert_near(answer["run_ns"], 100 * MS)
        self.assert_near(answer["findings"][0]["gain_ns"], 50 * MS)

    def test_100_ms_without_a_recorded_wait_is_starving(self):
        answer = self.stalls(frames(Sketch.run))
        self.assertEqual((answer["steps"]["pace_ns"], answer["bound"]), (None, "host"))
        self.assertEqual(answer["findings"][0]["cause"], "host-compute")
        self.assertAlmostEqual(answer["largest_gain_percent"], 80, delta=3)

    def test_100_ms_with_a_sleep_that_takes_up_the_slack_is_pacing(self):
        answer = self.stalls(frames(Sketch.sleep))
        self.assert_near(answer["steps"]["pace_ns"], 100 * MS, 0.01)
        self.assert_calm(answer)

    def test_a_wait_is_one_finding_wherever_it_lies_in_the_step(self):
        sketch = Sketch()
        for step in range(12):
            with sketch.inside(f"iteration {step}"):
                sketch.launch("first", MS)
                sketch.run(100 * (step % 2))
                sketch.launch("second", MS)
                sketch.sleep(10 * MS + 700 * (step * step % 5))
                sketch.launch("third", MS)
        self.assertEqual([finding["cause"] for finding in self.stalls(sketch)["findings"]].count("host-wait"), 1)

    def test_a_fixed_sleep_is_no_pacing(self):
        answer = self.stalls(frames(lambda sketch, _: sketch.sleep(80 * MS)))
        self.assertEqual((answer["steps"]["pace_ns"], answer["findings"][0]["cause"]), (None, "host-wait"))


if __name__ == "__main__":
    unittest.main()
