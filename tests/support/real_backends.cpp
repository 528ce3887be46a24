// Instantiates the conformance tests for the real backends. The PTX tests instantiate them for the test double.
#include "support/support.hpp"

namespace mote::test {

const auto backends = ::testing::Values(BackendKind::cpu, BackendKind::gl, BackendKind::cuda);
INSTANTIATE_TEST_SUITE_P(Backend, Conformance, backends, backend_name);
INSTANTIATE_TEST_SUITE_P(Backend, Picture, backends, backend_name);

}  // namespace mote::test
