// The test double's kernel launches. nvcc's own host stubs register and launch the kernels, and the interpreter runs
// the PTX from the same build.
#include <cstring>

#include "double/device.hpp"
#include "io/file.hpp"

namespace cuda_double {
namespace {

constexpr std::size_t max_parameter_bytes = 4096;
constexpr std::size_t max_shared_bytes = std::size_t{48} << 10U;
constexpr int blocks_per_multiprocessor = 1;

// Maps each host stub to its kernel's symbol. The map is a local static because stubs register before main() starts.
std::map<const void*, std::string>& symbols() {
    static std::map<const void*, std::string> by_stub;
    return by_stub;
}

ptx::Library& library() {
    static ptx::Library all = [] {
        ptx::Library read;
        for (const char* path : {MOTE_PTX_FILES}) {
            read.add(mote::read_file(path, 1U << 30U));
        }
        return read;
    }();
    return all;
}

// The launch configurations that `<<<...>>>` has pushed and that a host stub has yet to pop.
thread_local std::vector<cudaLaunchConfig_t> configurations;

// Checks a launch against the device's limits, copies its arguments, and queues it on its stream.
cudaError_t launch(const cudaLaunchConfig_t& config, const void* stub, void** arguments) {
    RETURN_IF_FAILED(begin_call("launch"))
    const ptx::Kernel& kernel = library().kernel(symbols().at(stub));
    ptx::LaunchShape shape{config.gridDim.x, config.blockDim.x, config.dynamicSmemBytes};
    for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) {
        if (attribute.id != cudaLaunchAttributeCooperative) {
            return report_violation(
                "the double does not support a launch attribute; add it in tests/cuda/double/kernels.cpp");
        }
        shape.cooperative = attribute.val.cooperative != 0;
    }
    if (config.gridDim.y * config.gridDim.z * config.blockDim.y * config.blockDim.z != 1 || shape.blocks == 0 ||
        shape.threads == 0 || shape.threads > kernel.max_threads) {
        return report_violation("a launch must be one-dimensional, not empty, and within its kernel's launch bounds");
    }
    if (kernel.parameter_bytes > max_parameter_bytes || kernel.shared_bytes + shape.shared_bytes > max_shared_bytes) {
        return report_violation("a launch has at most 4 KB of arguments and 48 KB of shared memory");
    }
    if (shape.cooperative && shape.blocks > multiprocessors * blocks_per_multiprocessor) {
        return report_violation("all the blocks of a cooperative launch must fit on the device at once");
    }
    std::vector<std::byte> parameters(kernel.parameter_bytes);
    for (const ptx::Kernel::Parameter& parameter : kernel.parameters) {
        std::memcpy(&parameters[parameter.offset], *arguments++, parameter.bytes);
    }
    return enqueue(config.stream, [&kernel, shape, parameters = std::move(parameters), device = current_device] {
        try {
            activity.kernels[kernel.name] += ptx::launch(kernel, shape, parameters, memory_of(device));
        } catch (const ptx::Fault& fault) {
            report_violation(fault.what());
        }
    });
}

}  // namespace

std::vector<std::string> kernel_names() {
    std::vector<std::string> names;
    for (const auto& [stub, symbol] : symbols()) {
        names.push_back(library().kernel(symbol).name);
    }
    return names;
}

}  // namespace cuda_double

using namespace cuda_double;  // NOLINT(google-build-using-namespace)

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier): CUDA's names
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* stub, void** arguments) {
    return launch(*config, stub, arguments);
}

cudaError_t cudaLaunchKernel(const void* stub, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                             cudaStream_t stream) {
    return launch({grid, block, shared_bytes, stream}, stub, arguments);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*stub*/) {
    *attributes = {};
    attributes->ptxVersion = attributes->binaryVersion = MOTE_PTX_ARCHITECTURE;
    return begin_call(__func__);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* /*stub*/, int /*threads*/,
                                                                   std::size_t /*shared_bytes*/, unsigned /*flags*/) {
    *blocks = blocks_per_multiprocessor;
    return cudaSuccess;
}

// The host stubs call these internal functions of the runtime, which CUDA's headers declare only for nvcc.
extern "C" {

void** __cudaRegisterFatBinary(void* /*binary*/) {
    static void* handle = nullptr;
    return &handle;
}

void __cudaRegisterFatBinaryEnd(void** /*binary*/) {}
void __cudaUnregisterFatBinary(void** /*binary*/) {}
void __cudaRegisterVar() {}
char __cudaInitModule(void** /*binary*/) { return 1; }

void __cudaRegisterFunction(void** /*binary*/, const void* stub, char* /*function*/, const char* symbol) {
    symbols()[stub] = symbol;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
    configurations.push_back({grid, block, shared_bytes, stream});
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, cudaStream_t* stream) {
    const cudaLaunchConfig_t& config = configurations.back();
    std::tie(*grid, *block, *shared_bytes, *stream) =
        std::tie(config.gridDim, config.blockDim, config.dynamicSmemBytes, config.stream);
    configurations.pop_back();
    return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* stub) {
    *kernel = stub;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                               cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
