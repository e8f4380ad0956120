from setuptools import find_packages, setup

setup(
    packages=[*find_packages(include=["labsreport*"]), "labsreport.templates"],
    package_dir={"labsreport": "labsreport", "labsreport.templates": "templates"},
    cffi_modules=["build_ffi.py:builder"],
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
