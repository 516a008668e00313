"""However the work is divided, the bytes are the same. `make sanitize-threads` runs this under ThreadSanitizer."""
import json

from harness import Case, main

SWEEPS = ("--fn gelu,sqrelu --fmt e4m3,fp16 --dist student:3",
          "--fn silu --fmt fp32 --range -1.7:-1 --order grad --atol 1e-8",
          "--fn geglu --fmt e4m3 --order value", "--fn dconv --fmt bf16 --order value --compute fp32 --samples 9000",
          "--fn tanh --fmt bf16 --kernel libm.so.6:tanhf")


class Division(Case):
    def test_threads_and_instruction_sets(self):
        for options in SWEEPS:
            outputs = {self.actprec(f"{options} --json --threads {threads}", env={"ACTPREC_SIMD": simd}).stdout
                       for threads, simd in ((1, "portable"), (2, "avx2"), (5, ""))}
            self.assertEqual(len(outputs), 1, options)

    def test_shards_merge_into_the_same_bytes(self):
        for options in SWEEPS:
            for i in (1, 2, 3):
                self.actprec(f"{options} --shard {i}/3 -o {i}.json")
            self.assertEqual(self.actprec("merge 3.json 1.json 2.json --json").stdout,
                             self.actprec(f"{options} --json").stdout)

    def test_more_shards_than_work_and_the_text_report(self):
        self.shell("for i in $(seq 12); do actprec --fn gelu --fmt e2m1 --shard $i/12 -o $i.json; done;"
                   "diff <(actprec merge *.json --by-range) <(actprec --fn gelu --fmt e2m1 --by-range)")

    def test_merge_refuses_the_wrong_parts(self):
        for name, options in (("1", "--shard 1/2"), ("2", "--shard 2/2"), ("third", "--shard 2/3"), ("whole", "--json"),
                              ("other", "--shard 2/2 --dist normal:0,2")):
            self.actprec(f"--fn relu --fmt e4m3 {options} -o {name}.json")
        part = json.loads((self.folder / "2.json").read_text())
        (self.folder / "newer.json").write_text(json.dumps(part | {"schema": 2}))
        part["shard"]["rows"][0]["tallies"].pop()
        (self.folder / "short.json").write_text(json.dumps(part))
        for files, *words in (("", "name the parts"), ("1.json", "2/2", "missing"), ("1.json 2.json 1.json", "repeats"),
                              ("1.json other.json", "other.json", "another sweep"), ("1.json third.json", "another sweep"),
                              ("whole.json", "--shard"), ("1.json short.json", "short.json", "damaged"),
                              ("1.json newer.json", "schema 2"), ("1.json absent.json", "absent.json")):
            self.refused(f"merge {files}", *words)


main()
