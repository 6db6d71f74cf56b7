"""darktable, which develops a photograph through OpenCL, against its own code for CPUs."""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from struct import pack

import client
import numpy as np

WIDTH, HEIGHT = 1200, 800
# Each module's version, and its parameters as darktable 4.2 stores them.
MODULES = {
    "exposure": (6, pack("<i4fi", 0, 0, 0.5, 50, -4, 0)),
    "shadhi": (5, pack("<i8fIfi", 0, 30, 50, 0, -50, 0, 50, 100, 50, 127, 1e-6, 0)),
    "bilat": (3, pack("<i4f", 1, 0.5, 0.5, 0.25, 0.5)),  # Local contrast, on a pyramid.
    "sharpen": (1, pack("<3f", 2, 0.5, 0.5)),
    "velvia": (2, pack("<2f", 25, 1)),
}
ENTRY = """<rdf:li darktable:num="{}" darktable:operation="{}" darktable:modversion="{}"
 darktable:params="{}" darktable:enabled="1" darktable:multi_name=""
 darktable:multi_priority="0"/>"""
HISTORY = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"
 darktable:auto_presets_applied="1" darktable:history_end="{}" darktable:iop_order_version="2">
<darktable:history><rdf:Seq>{}</rdf:Seq></darktable:history>
</rdf:Description></rdf:RDF></x:xmpmeta>"""
SETTINGS = Path("settings/darktablerc")


def write_inputs() -> None:
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    waves = [0.25 + 0.2 * np.sin(x / period) * np.cos(y / 41) for period in (23, 57, 131)]
    pixels = np.dstack(waves).astype("<f4")
    Path("in.pfm").write_bytes(f"PF\n{WIDTH} {HEIGHT}\n-1.0\n".encode() + pixels.tobytes())
    entries = [
        ENTRY.format(index, name, version, parameters.hex())
        for index, (name, (version, parameters)) in enumerate(MODULES.items())
    ]
    Path("edits.xmp").write_text(HISTORY.format(len(entries), "".join(entries)))


def develop(opencl: bool) -> str:
    """Writes out.pfm, and returns the log."""
    Path("out.pfm").unlink(missing_ok=True)
    command = ["darktable-cli", "in.pfm", "edits.xmp", "out.pfm", "--core", "-d", "opencl"]
    command += ["--configdir", str(SETTINGS.parent), "--conf", f"opencl={str(opencl).upper()}"]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout


def picture() -> np.ndarray:
    return np.frombuffer(Path("out.pfm").read_bytes()[-WIDTH * HEIGHT * 12 :], "<f4")


def read(log: str) -> np.ndarray:
    """darktable falls back on its own code without failing, so the log must show the device."""
    assert (
        re.search(r"\d\d+ events were successful and 0 events lost", log)
        and "falling back" not in log
    ), log
    return picture()


def workloads() -> Iterator[client.Workload]:
    write_inputs()
    develop(opencl=False)
    expected = picture()
    # That run has listed the device, as disabled since it is a CPU. The flag is the eighth field.
    if not client.AS_GPU:
        enabled = re.sub(r"(?m)^(cldevice_v4_\w+=(?:\S+ ){7})1", r"\g<1>0", SETTINGS.read_text())
        SETTINGS.write_text(enabled)
    name = f"{len(MODULES)} edits, {WIDTH}x{HEIGHT}"
    yield client.Workload(name, lambda: develop(opencl=True), read, expected, 0.02, 0.01, repeats=1)


if __name__ == "__main__":
    client.main_of(workloads)
