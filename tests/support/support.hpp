// Fixtures and helpers that all the test programs share.
#pragma once

#include <gmock/gmock.h>

#include <glm/glm.hpp>
#include <mote/mote.hpp>

namespace mote {
// NOLINTBEGIN(readability-identifier-naming): GoogleTest's name
void PrintTo(const Particle& p, std::ostream* out);
// NOLINTEND(readability-identifier-naming)
}  // namespace mote

namespace mote::test {

namespace fs = std::filesystem;
using glm::dvec3;
using ::testing::HasSubstr;

inline dvec3 vec(const std::array<float, 3>& v) { return {v[0], v[1], v[2]}; }
inline dvec3 position(const Particle& p) { return vec(p.position); }
inline dvec3 velocity(const Particle& p) { return vec(p.velocity); }

/// Succeeds if the distance between two vectors is at most `tolerance`.
::testing::AssertionResult near(const dvec3& actual, const dvec3& expected, double tolerance);

/// Computes one number from a particle. The statistics below throw if there are no particles or a number is not finite.
using Measure = std::function<double(const Particle&)>;
double mean(const std::vector<Particle>& particles, const Measure& measure);
double min_of(const std::vector<Particle>& particles, const Measure& measure);
double max_of(const std::vector<Particle>& particles, const Measure& measure);
/// Succeeds if the measure is uniform on [0, 1], by a Kolmogorov-Smirnov test at a significance of about 1e-5.
::testing::AssertionResult uniform(const std::vector<Particle>& particles, const Measure& measure);
/// Returns the particles that belong to the emitter with this index.
std::vector<Particle> of_emitter(const std::vector<Particle>& particles, std::uint32_t emitter);

/// Runs `work` and returns the message of the InputError that it throws, or a placeholder if it throws nothing.
std::string input_error(const std::function<void()>& work);
/// Runs `work` and returns the message of the Error that it throws, or a placeholder for an InputError or no error.
std::string error_message(const std::function<void()>& work);

/// A temporary folder, which the destructor deletes with all its contents.
class TempFolder {
public:
    TempFolder();
    TempFolder(const TempFolder&) = delete;
    TempFolder& operator=(const TempFolder&) = delete;
    ~TempFolder();

    /// Writes a file, creating any folders in its name, and returns its path.
    fs::path write(const std::string& name, std::string_view bytes) const;
    [[nodiscard]] std::string read(const std::string& name) const;
    /// Returns the sorted names of the folder's entries.
    [[nodiscard]] std::vector<std::string> names() const;
    fs::path operator/(const std::string& name) const;

    const fs::path path;
};

/// Returns the bytes of an NPY file with this header dictionary and these values.
template <class Value>
std::string npy_file(const std::string& header, const std::vector<Value>& values) {
    return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
           std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
}

/// Returns the GL context that all tests share, whose calls gl_rules.cpp checks. It is empty if GL is not available.
const std::optional<Context>& shared_context();
/// Returns and clears the list of rules of the GL specification that have been broken.
std::vector<std::string> take_gl_violations();

/// The stage ("vert", "geom" or "frag") and source of every shader that has been compiled in the shared context.
inline std::vector<std::pair<std::string, std::string>> compiled_shaders;

/// Returns the mean linear colour of a picture's pixels, where white is 1.
dvec3 mean_light(const LinearImage& image);
/// Returns the linear RGBA of a pixel. An x beyond the width continues into the following rows.
glm::dvec4 light_at(const LinearImage& image, int x, int y);
/// Returns the summed absolute difference between two pictures, divided by the sum of `expected`.
double difference(const LinearImage& actual, const LinearImage& expected);

/// Returns the value of MOTE_REQUIRE, which names what must be available, so that tests fail without it instead of
/// being skipped: backends, and `hardware` for a GL driver that is not software. A test program may append to it.
std::string& requirements();
bool is_required(std::string_view name);

/// A fixture for tests that need the shared GL context. A test fails if it breaks a rule of the GL specification.
class GlTest : public ::testing::Test {
protected:
    void SetUp() override;
    void TearDown() override;
};

/// A fixture whose tests run on every backend that the program instantiates it for. A test is skipped on a backend that
/// is neither available nor required.
class Conformance : public ::testing::TestWithParam<BackendKind> {
protected:
    void SetUp() override;
    void TearDown() override;

    /// Creates a system on the backend under test. File names in TOML text are relative to `folder`.
    [[nodiscard]] System make(const Effect& effect) const;
    [[nodiscard]] System make(const std::string& toml) const;
    /// Simulates an effect up to a time, and returns its particles.
    [[nodiscard]] std::vector<Particle> particles_at(double seconds, const std::string& toml) const;
    /// Simulates one particle with an infinite lifetime, and returns it. `keys` is TOML for its emitter, and `tables`
    /// is TOML for the rest of the effect, such as forces and colliders.
    [[nodiscard]] Particle single_particle(double seconds, const std::string& keys, const std::string& tables,
                                           double step_rate = 60) const;

    TempFolder folder;
};

/// A conformance fixture for tests that draw. It needs the shared GL context on every backend.
class Picture : public Conformance {
protected:
    void SetUp() override;
    /// Draws an effect at a time through `orthographic_camera`, and returns the linear picture. With the default
    /// options, one unit covers 32 pixels.
    [[nodiscard]] LinearImage draw(const std::string& toml, double seconds = 0,
                                   RendererOptions options = square_options(RendererKind::automatic)) const;
    /// Returns the options for a transparent picture of 64 by 64 pixels whose linear light can be read back.
    static RendererOptions square_options(RendererKind kind = RendererKind::automatic);
    /// The TOML for a camera that looks from the front at an area two units high.
    static const std::string orthographic_camera;
};

/// Returns "cpu", "gl" or "cuda", for the last part of a parameterised test's name.
std::string backend_name(const ::testing::TestParamInfo<BackendKind>& info);

}  // namespace mote::test
