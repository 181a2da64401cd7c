"""PyTorch's CUDA tensors and streams."""

from gpu_checks import GpuChecks
from harness import Case, main, require, require_gpu, skip

require_gpu()
torch = require("torch")
if not torch.cuda.is_available():
    skip("this PyTorch has no CUDA")


class PyTorch(GpuChecks, Case):
    def gpu(self, array):
        return torch.tensor(array, device="cuda")

    def host(self, array):
        return array.cpu().numpy()

    def synchronize(self):
        torch.cuda.synchronize()

    def new_stream(self):
        return torch.cuda.Stream()

    def using(self, stream):
        return torch.cuda.stream(stream)

    def address(self, stream):
        return stream.cuda_stream

    def is_idle(self, stream):
        return stream.query()

    def capture(self, work):
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            work(torch.cuda.current_stream())
        return graph.replay

    def stall(self, cycles):
        torch.cuda._sleep(cycles)

    def count_allocations(self, work):
        before = torch.cuda.memory_stats()["allocation.all.allocated"]
        work()
        return torch.cuda.memory_stats()["allocation.all.allocated"] - before


if __name__ == "__main__":
    main()
