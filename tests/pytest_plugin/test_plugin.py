"""pytest on a checked extension: each finding fails its test, and the other tests still run."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path

import pytest
from junitparser import JUnitXml
from support import BIN, CC, CXX, REDZONE, run, succeed, write

PYTEST = (sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-p", "no:hypothesispytest")
EXTENSION = """
    #include <Python.h>
    static PyObject *fill(PyObject *self, PyObject *count) {
      volatile char *bytes = malloc(8);
      for (long i = 0, end = PyLong_AsLong(count); i < end; i++)
        bytes[i] = 0;
      free((void *)bytes);
      Py_RETURN_NONE;
    }
    static PyObject *stale(PyObject *self, PyObject *none) {
      PyObject *bytes = PyBytes_FromString("gone");
      Py_DECREF(bytes);
      return PyLong_FromSsize_t(Py_SIZE(bytes) & 0);
    }
    static PyObject *crash(PyObject *self, PyObject *none) { return *(PyObject *volatile *)8; }
    static PyMethodDef methods[] = {
        {"fill", fill, METH_O}, {"stale", stale, METH_NOARGS}, {"crash", crash, METH_NOARGS}, {0}};
    static PyModuleDef module = {PyModuleDef_HEAD_INIT, "checked", NULL, -1, methods};
    PyMODINIT_FUNC PyInit_checked(void) { return PyModule_Create(&module); }
"""
TESTS = """
    import checked, pytest

    def helper(count):
        checked.fill(count)

    def test_first(): helper(8)
    def test_overflow(): helper(9)
    def test_same_again(): helper(9)
    def test_stale(): checked.stale()
    def test_crash(): checked.crash()
    @pytest.mark.xfail
    def test_expected(): helper(9); assert False
    def test_plain_failure(): assert False
    def test_last(): helper(8)
"""
FAILURES = {
    "test_overflow": "heap-buffer-overflow",
    "test_same_again": "heap-buffer-overflow",
    "test_stale": "use-after-free",
    "test_crash": "deadly-signal",
    "test_expected": "heap-buffer-overflow",
    "test_plain_failure": "assert False",
}


def make_project(tests=TESTS, *flags):
    include = f"-I{sysconfig.get_path('include')}"
    source = write("checked.c", EXTENSION)
    succeed(CC, "-g", "-shared", "-fPIC", include, *flags, source, "-o", "checked.so")
    write("test_it.py", tests)


def run_tests(*command, **variables):
    """The process, and by test the text of its failure."""
    outside = dict.fromkeys(name for name in os.environ if name.startswith("PYTEST_"))
    done = run(*command, "--junitxml=junit.xml", **outside, **variables)
    cases = [case for suite in JUnitXml.fromfile("junit.xml") for case in suite]
    return done, {case.name: "".join(r.text or "" for r in case.result) for case in cases}


@pytest.mark.parametrize(
    "command",
    [(*PYTEST, "--redzone"), (*PYTEST, "--redzone", "-n2"), (REDZONE, "exec", "--", *PYTEST)],
    ids=["plugin", "xdist", "exec"],
)
def test_each_finding_fails_its_own_test(command):
    make_project()
    done, texts = run_tests(*command)
    assert done.returncode == 1, done.stderr
    assert {name for name, text in texts.items() if not text} == {"test_first", "test_last"}
    assert all(words in texts[name] for name, words in FAILURES.items()), texts
    assert "6 failed, 2 passed" in done.stdout
    report = texts["test_overflow"]
    order = ["in test_overflow", "in helper", "checked.fill(count)", "bytes[i] = 0;", "#0 fill"]
    assert sorted(order, key=report.index) == order


def test_clean_run_passes():
    make_project("import checked\ndef test_one(): checked.fill(8)")
    done, texts = run_tests(*PYTEST, "--redzone")
    assert (done.returncode, done.stderr, texts) == (0, "", {"test_one": ""})


def test_finding_during_import_or_at_exit_fails_the_run():
    make_project("import checked\nchecked.fill(9)\ndef test_one(): pass")
    done, texts = run_tests(*PYTEST, "--redzone")
    assert done.returncode == pytest.ExitCode.INTERRUPTED
    assert "heap-buffer-overflow" in texts["test_it"]
    write("test_it.py", "import atexit, checked\ndef test_one(): atexit.register(checked.fill, 9)")
    done, texts = run_tests(*PYTEST, "--redzone")
    assert (done.returncode, texts) == (1, {"test_one": ""})
    assert "heap-buffer-overflow" in done.stderr


def test_plain_interpreter_says_what_to_do():
    make_project()
    done = run(*PYTEST)
    assert done.returncode == 125
    assert "--redzone" in done.stderr


def test_run_without_the_flag_loads_nothing_more():
    write("test_it.py", """
        import sys
        def test_one():
            assert [m for m in sys.modules if m.startswith("redzone.")] == ["redzone.pytest_plugin"]
    """)  # fmt: skip
    assert run_tests(*PYTEST)[1] == {"test_one": ""}


def test_exec_keeps_the_users_choice_of_allocator():
    make_project()
    command = REDZONE, "exec", "--", sys.executable, "-c", "import checked; checked.stale()"
    assert "use-after-free" in run(*command).stderr
    assert run(*command, PYTHONMALLOC="pymalloc").returncode == 0


PYBIND11 = """
    #include <pybind11/numpy.h>
    PYBIND11_MODULE(checked, module) {
      module.def("at", [](pybind11::array_t<double> array, int i) { return array.data()[i]; });
    }
"""
CYTHON = """
    # cython: boundscheck=False
    def at(double[::1] array, int i):
        return array[i]
"""
BACK_ENDS = {
    "setuptools.build_meta": {
        "checked.pyx": CYTHON,
        "setup.py": """
            from Cython.Build import cythonize
            from setuptools import setup
            setup(ext_modules=cythonize("checked.pyx"))
        """,
    },
    "scikit_build_core.build": {
        "checked.cpp": PYBIND11,
        "CMakeLists.txt": """
            cmake_minimum_required(VERSION 3.18)
            project(checked CXX)
            find_package(Python COMPONENTS Interpreter Development.Module)
            find_package(pybind11 CONFIG REQUIRED)
            Python_add_library(checked MODULE WITH_SOABI checked.cpp)
            target_link_libraries(checked PRIVATE pybind11::headers)
            install(TARGETS checked DESTINATION .)
        """,
    },
    "mesonpy": {
        "checked.pyx": CYTHON,
        "meson.build": """
            project('checked', 'c', 'cython')
            python = import('python').find_installation(pure: false)
            python.extension_module('checked', 'checked.pyx', install: true)
        """,
    },
}


@pytest.mark.full
@pytest.mark.thinned(3)
@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_back_end_builds_an_extension_that_is_checked(back_end):
    for name, text in BACK_ENDS[back_end].items():
        write(f"project/{name}", text)
    write("project/pyproject.toml", f"""
        build-system = {{requires = [], build-backend = "{back_end}"}}
        project = {{name = "checked", version = "1"}}
    """)  # fmt: skip
    building = sys.executable, "-m", "build", "--wheel", "--no-isolation", "-x", "project"
    succeed(*building, CC=CC, CXX=CXX, PATH=f"{BIN}:{os.environ['PATH']}")
    shutil.unpack_archive(next(Path("project/dist").glob("*.whl")), format="zip")
    write("test_it.py", """
        import checked, numpy
        def test_last(): checked.at(numpy.ones(3), 2)
        def test_beyond(): checked.at(numpy.ones(3), 3)
    """)  # fmt: skip
    _, texts = run_tests(*PYTEST, "--redzone", "test_it.py")
    assert not texts["test_last"]
    assert "0 byte(s) after a 24-byte region" in texts["test_beyond"]
