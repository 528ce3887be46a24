#include "support/support.hpp"

#include <fmt/ranges.h>

#include <cstdlib>
#include <numeric>
#include <random>

#include "io/file.hpp"

void mote::PrintTo(const Particle& p, std::ostream* out) {
    *out << fmt::format("{}:{} at {} going {} aged {} of {}", p.emitter, p.id, fmt::join(p.position, ","),
                        fmt::join(p.velocity, ","), p.age, p.lifetime);
}

namespace mote::test {
namespace {

std::vector<double> sorted_measurements(const std::vector<Particle>& particles, const Measure& measure) {
    if (particles.empty()) {
        throw std::logic_error("there are no particles to measure");
    }
    std::vector<double> values;
    std::ranges::transform(particles, std::back_inserter(values), measure);
    if (std::ranges::any_of(values, [](double x) { return !std::isfinite(x); })) {
        throw std::logic_error("a measurement is not finite");
    }
    std::ranges::sort(values);
    return values;
}

// Fails the test if the missing backend is required, and skips it otherwise. Called from SetUp(), either outcome keeps
// the test's body from running.
void skip_unless_required(const std::string& backend, std::string_view reason) {
    ASSERT_FALSE(is_required(backend)) << backend << " is required, but " << reason
                                       << "; remove it from MOTE_REQUIRE to skip these tests";
    GTEST_SKIP() << reason;
}

}  // namespace

::testing::AssertionResult near(const dvec3& actual, const dvec3& expected, double tolerance) {
    return ::testing::AssertionResult(glm::distance(actual, expected) <= tolerance)
           << fmt::format("({}, {}, {}) against ({}, {}, {}) +- {}", actual.x, actual.y, actual.z, expected.x,
                          expected.y, expected.z, tolerance);
}

double mean(const std::vector<Particle>& particles, const Measure& measure) {
    const std::vector<double> values = sorted_measurements(particles, measure);
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

double min_of(const std::vector<Particle>& particles, const Measure& measure) {
    return sorted_measurements(particles, measure).front();
}
double max_of(const std::vector<Particle>& particles, const Measure& measure) {
    return sorted_measurements(particles, measure).back();
}

::testing::AssertionResult uniform(const std::vector<Particle>& particles, const Measure& measure) {
    const std::vector<double> values = sorted_measurements(particles, measure);
    const auto count = static_cast<double>(values.size());
    double gap = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        gap = std::max(gap, std::abs(values[i] - (static_cast<double>(i) + 0.5) / count));
    }
    return ::testing::AssertionResult(gap * std::sqrt(count) < 2.5 && values.front() > -1e-4 &&
                                      values.back() < 1 + 1e-4)
           << fmt::format("gap {} over {} values from {} to {}", gap, count, values.front(), values.back());
}

std::vector<Particle> of_emitter(const std::vector<Particle>& particles, std::uint32_t emitter) {
    std::vector<Particle> chosen;
    std::ranges::copy_if(particles, std::back_inserter(chosen),
                         [&](const Particle& p) { return p.emitter == emitter; });
    return chosen;
}

std::string input_error(const std::function<void()>& work) {
    try {
        work();
    } catch (const InputError& error) {
        return error.what();
    }
    return "(nothing was thrown)";
}

std::string error_message(const std::function<void()>& work) {
    try {
        return "(not a failure) " + std::to_string(input_error(work).size());
    } catch (const Error& error) {
        return error.what();
    }
}

TempFolder::TempFolder() : path(fs::temp_directory_path() / fmt::format("mote-test-{}", std::random_device()())) {
    fs::create_directory(path);
}

TempFolder::~TempFolder() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
}

fs::path TempFolder::operator/(const std::string& name) const { return path / text_path(name); }

fs::path TempFolder::write(const std::string& name, std::string_view bytes) const {
    fs::create_directories((*this / name).parent_path());
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
}

std::string TempFolder::read(const std::string& name) const { return read_file(*this / name, 1U << 30U); }

std::vector<std::string> TempFolder::names() const {
    std::vector<std::string> names;
    for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
        names.push_back(entry.path().filename().string());
    }
    std::ranges::sort(names);
    return names;
}

glm::dvec4 light_at(const LinearImage& image, int x, int y) {
    const float* pixel = &image.rgba.at(4 * static_cast<std::size_t>(y * image.width + x));
    return {pixel[0], pixel[1], pixel[2], pixel[3]};
}

dvec3 mean_light(const LinearImage& image) {
    dvec3 sum(0);
    for (int i = 0; i < image.width * image.height; ++i) {
        sum += dvec3(light_at(image, i, 0));
    }
    return sum / (1.0 * image.width * image.height);
}

double difference(const LinearImage& actual, const LinearImage& expected) {
    double gap = 0;
    double sum = 0;
    for (std::size_t i = 0; i < expected.rgba.size(); ++i) {
        gap += std::abs(actual.rgba.at(i) - expected.rgba[i]);
        sum += expected.rgba[i];
    }
    return gap / sum;
}

std::string& requirements() {
    static std::string names = std::getenv("MOTE_REQUIRE") != nullptr ? std::getenv("MOTE_REQUIRE") : "";
    return names;
}

bool is_required(std::string_view name) { return requirements().find(name) != std::string::npos; }

void GlTest::SetUp() {
    if (!shared_context()) {
        skip_unless_required("gl", "there is no OpenGL context");
    }
}

void GlTest::TearDown() { EXPECT_THAT(take_gl_violations(), ::testing::IsEmpty()); }

void Conformance::SetUp() {
    try {
        probe_backend({GetParam()}, GetParam() == BackendKind::cpu ? std::nullopt : shared_context());
    } catch (const Error& error) {
        skip_unless_required(backend_name({GetParam(), 0}), error.what());
    }
}

void Conformance::TearDown() { EXPECT_THAT(take_gl_violations(), ::testing::IsEmpty()); }

System Conformance::make(const Effect& effect) const {
    return create_system(effect, {GetParam()}, GetParam() == BackendKind::cpu ? std::nullopt : shared_context());
}

System Conformance::make(const std::string& toml) const { return make(parse_effect(toml, "test", folder.path)); }

std::vector<Particle> Conformance::particles_at(double seconds, const std::string& toml) const {
    System system = make(toml);
    system.seek(seconds);
    return system.read().particles;
}

Particle Conformance::single_particle(double seconds, const std::string& keys, const std::string& tables,
                                      double step_rate) const {
    return particles_at(seconds, fmt::format("step_rate = {}\n{}\n[[emitter]]\ncount = 1\nlifetime = inf\n{}",
                                             step_rate, tables, keys))
        .at(0);
}

const std::string Picture::orthographic_camera = "camera = { projection = 'orthographic', height = 2 }\n";

void Picture::SetUp() {
    if (!shared_context()) {
        skip_unless_required("gl", "there is no OpenGL context");
        return;
    }
    Conformance::SetUp();
}

RendererOptions Picture::square_options(RendererKind kind) {
    return {.width = 64, .height = 64, .renderer = kind, .transparent = true, .keep_light = true};
}

LinearImage Picture::draw(const std::string& toml, double seconds, RendererOptions options) const {
    System system = make(orthographic_camera + toml);
    Renderer renderer(options, shared_context());
    renderer.draw_at(system, seconds);
    return renderer.light();
}

std::string backend_name(const ::testing::TestParamInfo<BackendKind>& info) {
    return info.param == BackendKind::cpu ? "cpu" : info.param == BackendKind::gl ? "gl" : "cuda";
}

}  // namespace mote::test
