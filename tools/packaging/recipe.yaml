# The conda package, for rattler-build. tools/make-conda-package builds it from the portable
# archive, so that it has the same binaries as that and the wheel.
package:
  name: weft-opencl
  version: ${{ env.get("WEFT_VERSION") }}

source:
  path: ${{ env.get("WEFT_ARCHIVE") }}

build:
  script:
    - cp -a bin include lib share "$PREFIX"
    # conda-forge's loader reads this folder. conda puts in the environment's own prefix.
    - mkdir -p "$PREFIX/etc/OpenCL/vendors"
    - echo "$PREFIX/lib/libweft.so" >"$PREFIX/etc/OpenCL/vendors/weft.icd"
  dynamic_linking:
    binary_relocation: false

requirements:
  run:
    - __glibc >=2.28
    - ocl-icd

tests:
  - script:
      - weft devices

about:
  summary: OpenCL for CPUs and NVIDIA GPUs
