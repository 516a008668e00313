"""However the work is divided, the bytes are the same. `make sanitize-threads` runs this under ThreadSanitizer."""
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


main()
