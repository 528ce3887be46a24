// Tests Context: which GL context it stands for, and what it keeps there.
#include "gl/programs.hpp"
#include "support/host.hpp"

namespace mote::test {
namespace {

const std::string small_effect = "emitter = [{ name = 'e', rate = 60, size = 0.5, speed = 1, blend = 'alpha' }]";

// Counts the current context's objects for which `exists`, such as glIsProgram, is true.
int count_objects(GLboolean(GLAPIENTRY* exists)(GLuint)) {
    int count = 0;
    for (GLuint name = 1; name < 200'000; ++name) {
        count += exists(name);
    }
    return count;
}

TEST_F(Host, CallsNameAContextThatIsNotCurrent) {
    bind_new_target();
    const Effect effect = parse_effect(small_effect);
    System system = create_system(effect, {BackendKind::gl}, shared_context());
    System on_cpu(effect);
    Renderer renderer({.width = 8, .height = 8, .post = PostChain::gl}, shared_context());
    system.step(10);
    const std::vector<std::function<void()>> calls{[&] { create_system(effect, {BackendKind::gl}, shared_context()); },
                                                   [&] { switch_backend(on_cpu, {BackendKind::gl}, shared_context()); },
                                                   [&] { system.advance(0.1); },
                                                   [&] { static_cast<void>(system.read()); },
                                                   [&] { system.wait(); },
                                                   [&] { draw(*shared_context(), on_cpu, scene); },
                                                   [&] { gl_buffers(*shared_context(), on_cpu); },
                                                   [&] { renderer.draw(on_cpu); },
                                                   [&] { renderer.wait(); }};
    const auto use_shared = make_context_restorer();
    {
        const Context other = Context::headless();
        for (const auto& call : calls) {
            EXPECT_THAT(error_message(call), HasSubstr("another OpenGL context is current"));
        }
    }
    release_context();
    for (const auto& call : calls) {
        EXPECT_THAT(error_message(call), HasSubstr("no OpenGL context is current"));
    }
    use_shared();
    system.step(10);
    on_cpu.step(20);
    EXPECT_EQ(system.time(), on_cpu.time());
    EXPECT_EQ(system.alive(), on_cpu.alive());
    draw(*shared_context(), system, scene);
    EXPECT_GT(pixel().r, 0);
}

TEST_F(Host, ASystemDestroyedUnderAnotherContextDeletesOnlyItsOwnObjects) {
    const auto make_and_step = [](const Context& context) {
        System system = create_system(parse_effect(small_effect), {BackendKind::gl}, context);
        system.step();
        return system;
    };
    const auto use_shared = make_context_restorer();
    make_and_step(*shared_context());
    const int own_buffers = count_objects(glIsBuffer);
    std::optional<System> system = make_and_step(*shared_context());
    {
        const Context other = Context::headless();
        const std::vector<gl::Buffer> buffers(100);
        for (const gl::Buffer& buffer : buffers) {
            glBindBuffer(GL_ARRAY_BUFFER, buffer);
        }
        const int others_buffers = count_objects(glIsBuffer);
        system.reset();
        EXPECT_EQ(count_objects(glIsBuffer), others_buffers);
    }
    use_shared();
    make_and_step(*shared_context());
    EXPECT_EQ(count_objects(glIsBuffer), own_buffers);
}

TEST_F(Host, AllHandlesToOneContextAreTheSame) {
    bind_new_target();
    System system = create_system(parse_effect(one_particle(disc_sprite)), {BackendKind::gl}, Context::current());
    draw(Context::current(), system, scene);
    EXPECT_EQ(pixel().r, 1);
    Renderer renderer({.width = 8, .height = 8, .keep_light = true}, Context::current());
    renderer.draw(system);
    EXPECT_GT(mean_light(renderer.light()).r, 0);
    EXPECT_EQ(Context::current().gl(), shared_context()->gl());
}

TEST_F(Host, TheHostsUnreadErrorIsKept) {
    bind_new_target();
    glGetError();
    glLineWidth(-1);
    take_gl_violations();
    {
        System system = create_system(parse_effect(small_effect), {BackendKind::gl}, Context::current());
        system.advance(0.1);
        draw(*shared_context(), system, scene);
        Renderer renderer({.width = 8, .height = 8, .post = PostChain::gl}, shared_context());
        renderer.draw(system);
        EXPECT_FALSE(renderer.image().rgba.empty());
    }
    EXPECT_EQ(glGetError(), GL_INVALID_VALUE);
    EXPECT_EQ(glGetError(), GL_NO_ERROR);
}

TEST_F(Host, EditsOfExpressionsLeaveFewProgramsBehind) {
    const auto effect = [](int terms, double rate = 60) {
        std::string sum = "random";
        for (int i = 0; i < terms; ++i) {
            sum = fmt::format("abs({} - 0.5)", sum);
        }
        return parse_effect(fmt::format("emitter = [{{ rate = {}, birth.position = 'vec3({})' }}]", rate, sum));
    };
    System unedited = create_system(effect(0), {BackendKind::gl}, shared_context());
    System system = create_system(effect(0), {BackendKind::gl}, shared_context());
    unedited.step();
    const int before = count_objects(glIsProgram);
    constexpr int kept = gl::ProgramCache::max_replaced_steps;
    for (int edit = 1; edit <= 2 * kept; ++edit) {
        system.step();
        system.set_effect(effect(edit));
    }
    system.step();
    EXPECT_LE(count_objects(glIsProgram), before + kept + 1);
    // Nothing is compiled for a new value, an undo, or another system's program.
    const std::size_t compiled = compiled_shaders.size();
    for (const Effect& edited : {effect(2 * kept, 90), effect(2 * kept - 1), effect(0)}) {
        system.set_effect(edited);
        system.step();
    }
    unedited.step();
    EXPECT_EQ(compiled_shaders.size(), compiled);
}

TEST_F(Host, EditsOfTheHostsShadingLeaveFewProgramsBehind) {
    bind_new_target();
    System system(parse_effect(one_particle(disc_sprite)));
    draw(*shared_context(), system, scene);
    const int before = count_objects(glIsProgram);
    constexpr int kept = gl::ProgramCache::max_host_texts;
    for (int edit = 0; edit < kept + 4; ++edit) {
        const Shading shading{
            fmt::format("vec4 mote_shade(vec4 color, vec3 position) {{ return color; }} // {}", edit)};
        scene.shading = &shading;
        clear(1);
        draw(*shared_context(), system, scene);
        EXPECT_EQ(pixel().r, 1);
    }
    EXPECT_LE(count_objects(glIsProgram), before + kept);
}

TEST(Options, AnUnknownBackendOrPostChainIsAnError) {
    const SystemOptions unknown{static_cast<BackendKind>(9)};
    System system(parse_effect(small_effect));
    EXPECT_THAT(input_error([&] { create_system(system.effect(), unknown); }), HasSubstr("9 is not a backend"));
    EXPECT_THAT(input_error([&] { switch_backend(system, unknown); }), HasSubstr("9 is not a backend"));
    EXPECT_THAT(input_error([] { Renderer({.post = static_cast<PostChain>(9)}); }), HasSubstr("9 is not a post chain"));
}

}  // namespace
}  // namespace mote::test
