"""CuPy arrays and streams."""

from gpu_checks import GpuChecks
from harness import Case, main, require, require_gpu

require_gpu()
cupy = require("cupy")

SPIN = cupy.RawKernel(
    """extern "C" __global__ void spin(long long cycles)
    {
      const long long start = clock64();
      while (clock64() - start < cycles) {}
    }""",
    "spin",
)


class CuPy(GpuChecks, Case):
    def gpu(self, array):
        return cupy.asarray(array)

    def host(self, array):
        return array.get()

    def synchronize(self):
        cupy.cuda.runtime.deviceSynchronize()

    def new_stream(self):
        return cupy.cuda.Stream(non_blocking=True)

    def using(self, stream):
        return stream

    def address(self, stream):
        return stream.ptr

    def is_idle(self, stream):
        return stream.done

    def capture(self, work):
        with self.new_stream() as stream:
            stream.begin_capture()
            work(stream)
            return stream.end_capture().launch

    def stall(self, cycles):
        SPIN((1,), (1,), (cupy.int64(cycles),))

    def count_allocations(self, work):
        sizes = []

        def allocate(size):
            sizes.append(size)
            return cupy.get_default_memory_pool().malloc(size)

        with cupy.cuda.using_allocator(allocate):
            work()
        return len(sizes)


if __name__ == "__main__":
    main()
