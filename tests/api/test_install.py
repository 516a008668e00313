"""make install, uninstall and deb, and what they deliver."""
import os
import re
import shlex
import shutil
from pathlib import Path

from harness import PROGRAM, ROOT, Case, main

# Under `make sanitize`, the library needs the sanitizers' run time.
SANITIZERS = [flag for flag in shlex.split(os.environ.get("CFLAGS", "")) if flag.startswith("-fsanitize")]
# `make test-musl` and its like say which other system they stand for.
PLATFORM = os.environ.get("ACTPREC_PLATFORM")
PAGE = (ROOT / "docs/library.md").read_text()


class Installing(Case):
    def make(self, *words):
        return self.run_command(["make", "-s", "--no-print-directory", "-C", ROOT, *words]).stdout

    def install(self, stage="stage"):
        self.place = [f"DESTDIR={self.folder / stage}", "PREFIX=/opt/tools"]
        self.make("install", *self.place)
        return self.folder / stage / "opt/tools"

    def test_the_program_stands_alone_and_uninstall_removes_only_ours(self):
        prefix = self.install("a stage")
        self.assertNotIn("libactprec", self.run_command(["readelf", "-d", prefix / "bin/actprec"]).stdout)
        self.assertIn("448", self.run_command([prefix / "bin/actprec", "table", "--fn=relu", "--fmt=e4m3"]).stdout)
        self.assertIn("prefix=/opt/tools\n", (prefix / "lib/pkgconfig/actprec.pc").read_text())
        (prefix / "bin/other").touch()
        self.make("uninstall", *self.place)
        self.assertEqual([path.name for path in prefix.rglob("*") if not path.is_dir()], ["other"])

    def test_the_example_builds_as_c_and_cpp_with_either_library(self):
        if PLATFORM == "musl":
            self.skipTest("cc and c++ link with another C library")
        prefix = self.install()
        search = {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
        version = self.run_command(["pkg-config", "--modversion", "actprec"], env=search).stdout
        self.assertEqual(self.actprec("--version").stdout, f"actprec {version}")
        (self.folder / "test.c").write_text(re.search(r"```c\n(.*?)```", PAGE, re.S)[1])
        for linking in [], ["--static"]:
            query = ["pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs", *linking, "actprec"]
            flags = self.run_command(query, env=search).stdout
            for compiler in "cc -std=c99", "c++ -std=c++11 -x c++":
                with self.subTest(compiler=compiler, linking=linking):
                    self.shell(f"{compiler} -Wall -Wextra -pedantic -Werror {shlex.join(SANITIZERS)} test.c "
                               f"{flags.strip()} -lm -o test")
                    done = self.run_command(["./test"], env={"LD_LIBRARY_PATH": f"{prefix}/lib"})
                    self.assertIn(f"./test\n{done.stdout}```", PAGE)
                    self.assertEqual(done.stderr, "")
            for shared in prefix.glob("lib/libactprec.so*"):
                shared.unlink()

    def test_the_libraries_export_the_header_and_never_print_or_exit(self):
        prefix = self.install()
        declared = set(re.findall(r"ACTPREC_API [^(\n]*\b(actprec_\w+)\(", (ROOT / "include/actprec/actprec.h").read_text()))
        self.assertIn("actprec_version", declared)
        for scope, library in ("-D", "libactprec.so"), ("-g", "libactprec.a"):
            names = self.run_command(["nm", scope, "--defined-only", "-j", prefix / "lib" / library]).stdout.split()
            ours = {name for name in names if not name.startswith("__odr_asan")} - {"_init", "_fini"}
            self.assertEqual(ours, declared)
        needed = set(self.run_command(["nm", "-u", "-j", prefix / "lib/libactprec.a"]).stdout.split())
        self.assertIn("mpfr_set_emax", needed)
        self.assertEqual(needed & {"stdout", "stderr", "printf", "puts", "perror", "exit", "_exit"}, set())

    def test_the_manual_page_and_the_completion_know_every_option(self):
        prefix = self.install()
        source = prefix / "share/man/man1/actprec.1"
        page = source.read_text().replace("\\&", "").replace("\\-", "-")
        if shutil.which("groff"):
            self.assertEqual(self.run_command(["groff", "-man", "-ww", "-z", source]).stderr, "")

        def complete(*words):
            return self.shell(f"source {prefix}/share/bash-completion/completions/actprec; set +e; "
                              f"COMP_WORDS=(actprec {shlex.join(words)}); COMP_CWORD={len(words)}; _actprec; "
                              "printf '%s\\n' \"${COMPREPLY[@]}\"").stdout.strip().splitlines()

        self.assertLessEqual({"sweep", "table", "check"}, set(complete("")))
        for command in complete(""):
            options = re.findall(r"^  (?:-o, )?(--[\w-]+)", self.actprec(f"{command} --help").stdout, re.M)
            self.assertCountEqual(complete(command, "--"), options)
            for name in command, *options:
                self.assertIn(f"{name}\\fR", page)
        (self.folder / "my data.npy").touch()
        self.assertEqual(complete("--fn", "sqrel"), ["sqrelu"])
        self.assertEqual(complete("table", "--fmt", "=", "bf"), ["bf16"])
        self.assertEqual(complete("--json", "--fmt", "e4m3,bf"), ["e4m3,bf16"])
        self.assertEqual(complete("--engine", ""), ["fast", "mpfr"])
        self.assertEqual(complete("--impl", "sta"), ["stable"])
        self.assertEqual(complete("--data", "my"), ["my data.npy"])
        self.assertEqual(complete("tensor", "--json", "my"), ["my data.npy"])
        self.assertEqual(complete("--range", ""), [])

    def test_the_package_declares_its_dependencies_and_runs(self):
        if SANITIZERS or PLATFORM or not shutil.which("dpkg-shlibdeps"):
            self.skipTest("a package is made of a plain build, by dpkg-dev")
        package = Path(self.make("deb").splitlines()[-1])
        self.assertEqual(list(Path(PROGRAM).resolve().parent.glob("*.deb")), [package])
        depends = self.run_command(["dpkg-deb", "--field", package, "Depends"]).stdout
        for name in "libc6", "libmpfr", "libgmp", "libjansson", "gnuplot", "libopenblas":
            self.assertIn(name, depends)
        self.run_command(["dpkg-deb", "--extract", package, "root"])
        self.assertIn("prefix=/usr\n", (self.folder / "root/usr/lib/pkgconfig/actprec.pc").read_text())
        self.assertTrue((self.folder / "root/usr/lib/libactprec.so").exists())
        self.assertEqual(self.run_command(["root/usr/bin/actprec", "--version"]).stdout, self.actprec("--version").stdout)


main()
