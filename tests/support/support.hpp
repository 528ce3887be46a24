// What all the tests share.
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

::testing::AssertionResult near(const dvec3& actual, const dvec3& expected, double tolerance);

using Measure = std::function<double(const Particle&)>;
double mean(const std::vector<Particle>& particles, const Measure& measure);
double least(const std::vector<Particle>& particles, const Measure& measure);
double most(const std::vector<Particle>& particles, const Measure& measure);
/// Kolmogorov-Smirnov against the uniform distribution on [0, 1], at a significance of about 1e-5.
::testing::AssertionResult uniform(const std::vector<Particle>& particles, const Measure& measure);
std::vector<Particle> of_emitter(const std::vector<Particle>& particles, std::uint32_t emitter);

/// The message of the InputError, or of any other Error, that the work throws.
std::string input_error(const std::function<void()>& work);
std::string failure(const std::function<void()>& work);

/// A folder that lasts as long as this does.
class Folder {
public:
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    fs::path write(const std::string& name, std::string_view bytes) const;
    [[nodiscard]] std::string read(const std::string& name) const;
    [[nodiscard]] std::vector<std::string> names() const;
    fs::path operator/(const std::string& name) const;

    const fs::path path;
};

/// An NPY file with this header dictionary and these values.
template <class Value>
std::string npy_file(const std::string& header, const std::vector<Value>& values) {
    return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
           std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(Value));
}

/// The process's one context, under the checks of gl_rules.cpp; empty if there is none.
const std::optional<Context>& shared_context();
/// The rules of the GL specification that have been broken since the last call.
std::vector<std::string> take_gl_violations();

/// The stage and text of every shader that has been compiled in it.
inline std::vector<std::pair<std::string, std::string>> compiled_shaders;

/// The sum of a picture's light, as a share of white over its whole area.
dvec3 mean_light(const LinearImage& image);
glm::dvec4 light_at(const LinearImage& image, int x, int y);
/// The summed absolute difference of two pictures over the sum of the second.
double difference(const LinearImage& actual, const LinearImage& expected);

/// What the tests must not go without, from MOTE_REQUIRE: backends' names, and `hardware` for a GL driver that is not
/// software. A program may add its own.
std::string& requirements();
bool is_required(std::string_view name);

class GlTest : public ::testing::Test {
protected:
    void SetUp() override;
    void TearDown() override;
};

/// Runs on every backend that the program instantiates it for, and is skipped on one that is neither available nor
/// required.
class Conformance : public ::testing::TestWithParam<BackendKind> {
protected:
    void SetUp() override;
    void TearDown() override;

    [[nodiscard]] System make(const Effect& effect) const;
    [[nodiscard]] System make(const std::string& toml) const;
    /// The particles at a time.
    [[nodiscard]] std::vector<Particle> particles_at(double seconds, const std::string& toml) const;
    /// One endless particle that starts with these keys, in an effect with these other tables.
    [[nodiscard]] Particle single_particle(double seconds, const std::string& keys, const std::string& tables,
                                           double step_rate = 60) const;

    Folder folder;
};

/// A Conformance test that draws.
class Picture : public Conformance {
protected:
    void SetUp() override;
    /// Seen from the front, with one unit to 32 pixels.
    [[nodiscard]] LinearImage draw(const std::string& toml, double seconds = 0,
                                   RendererOptions options = square_options(RendererKind::automatic)) const;
    static RendererOptions square_options(RendererKind kind = RendererKind::automatic);
    static const std::string orthographic_camera;
};

std::string backend_name(const ::testing::TestParamInfo<BackendKind>& info);

}  // namespace mote::test
