"""For tools/check-packages: runs a kernel on the platform that is called Weft."""

import numpy as np
import pyopencl as cl
import pyopencl.array

(platform,) = (one for one in cl.get_platforms() if one.name == "Weft")
queue = cl.CommandQueue(cl.Context(platform.get_devices()[:1]))
result = (cl.array.to_device(queue, np.full(1000, 6, np.int32)) * 7).get()
print(result.min(), "from PyOpenCL on", platform.name)
