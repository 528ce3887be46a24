// Tests embedding: drawing in a host's GL context, the C API, and running many systems together.
#include <fmt/format.h>
#include <mote/mote.h>

#include <random>

#include "support/host.hpp"

namespace mote::test {
namespace {

TEST_F(Host, SceneDepthHidesAndSoftensSpritesUnderEveryConvention) {
    bind_new_target();
    const gl::Texture copy;
    const auto check = [&](const char* convention, bool from_zero) {
        const glm::vec4 wall = projection * view * glm::vec4(0, 0, 0, 1);
        const std::vector<float> depths(std::size_t{64} * 64, from_zero ? wall.z / wall.w : wall.z / wall.w / 2 + 0.5F);
        glBindTexture(GL_TEXTURE_2D, copy);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT32F, 64, 64, 0, GL_DEPTH_COMPONENT, GL_FLOAT, depths.data());
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        for (const auto& [z, soft, expected] :
             {std::tuple(-0.1, false, 0.0), {0.1, false, 1.0}, {0.1, true, 0.25}, {1.0, true, 1.0}}) {
            clear(depths[0]);
            scene.depth_texture = soft ? GLuint{copy} : 0;
            draw_effect(one_particle(disc_sprite + "sprite.softness = 0.4", z));
            EXPECT_NEAR(pixel().r, expected, 1e-3) << convention << " " << z;
        }
    };
    check("perspective", false);
    projection = glm::ortho(-1.0F, 1.0F, -1.0F, 1.0F, 0.5F, 20.0F);
    check("orthographic", false);
    view = glm::lookAtLH(glm::vec3(0, 0, 4), glm::vec3(0), glm::vec3(0, 1, 0));
    projection = glm::perspectiveLH_NO(0.5F, 1.0F, 0.5F, 20.0F);
    check("left-handed", false);
    projection = glm::perspectiveLH_NO(0.5F, 1.0F, 20.0F, 0.5F);
    check("reversed", false);
    if (GLEW_ARB_clip_control) {
        glClipControl(GL_UPPER_LEFT, GL_ZERO_TO_ONE);
        projection = glm::perspectiveLH_ZO(0.5F, 1.0F, 20.0F, 0.5F);
        check("reversed, from zero to one", true);
        clear(0);
        draw_effect("emitter = [{ burst = 1, size = 0.2, position = [0, 0.51, 0], renderer = 'points' }]");
        EXPECT_GT(pixel(32, 16).r, 0.5);
        glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
    }
}

TEST_F(Host, ColoursAreRightInHdrSrgbPlainAndMultisampledTargets) {
    bind_new_target(GL_RGBA16F);
    draw_effect(one_particle(disc_sprite + "intensity = 8\ncolor = [1, 0.5, 0]"));
    EXPECT_EQ(pixel(), glm::vec4(8, 4, 0, 0));
    for (const auto& [format, samples] :
         {std::pair<GLenum, GLsizei>(GL_SRGB8_ALPHA8, 0), {GL_RGBA8, 0}, {GL_RGBA8, 4}}) {
        const gl::RenderTarget resolved(64, 64, format);
        bind_new_target(format, samples);
        draw_effect(one_particle(disc_sprite + "color = '#804020'\nblend = 'alpha'"));
        glBindFramebuffer(GL_DRAW_FRAMEBUFFER, resolved.framebuffer);
        glBlitFramebuffer(0, 0, 64, 64, 0, 0, 64, 64, GL_COLOR_BUFFER_BIT, GL_NEAREST);
        resolved.bind();
        std::array<std::uint8_t, 4> bytes{};
        glReadPixels(32, 32, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, bytes.data());
        EXPECT_THAT(bytes, ::testing::ElementsAre(0x80, 0x40, 0x20, 0xff)) << format;
    }
}

TEST_F(Host, PointsLandInAViewportWithAnOffset) {
    bind_new_target();
    glViewport(40, 8, 17, 17);
    draw_effect("emitter = [{ burst = 1, size = 0.1, intensity = 100 }]");
    EXPECT_NEAR(pixel(48, 16).r, 100 * 3.14159 / 16 * std::pow(0.1 * 8.5 / (4 * std::tan(0.25)), 2), 0.01);
    EXPECT_EQ(pixel(47, 16).r + pixel(8, 8).r, 0);
}

TEST_F(Host, HostTextureAndShadingAreUsed) {
    bind_new_target();
    const gl::Texture texture;
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 1, 2, 0, GL_RGBA, GL_FLOAT,
                 std::array<float, 8>{1, 0, 0, 0.2F, 0, 1, 0, 1}.data());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    const std::string with_host_texture = one_particle("sprite.texture = 'host:2'\nblend = 'alpha'");
    EXPECT_THAT(input_error([&] { draw_effect(with_host_texture); }), HasSubstr("host:2"));
    scene.textures[2] = texture;
    draw_effect(with_host_texture);
    EXPECT_LT(glm::distance(pixel(32, 44), {0.2F, 0, 0, 0.2F}), 1e-3);
    // The host's GLSL declares names that Mote's own shaders also use, to check that they do not clash.
    Shading shading{
        "uniform float frag_color; float saturate(float x) { return x; } const float PI = 3.0;\n"
        "vec4 mote_shade(vec4 color, vec3 position) { return vec4(frag_color, saturate(position.z), PI, 0.0); }",
        [](unsigned program) { glUniform1f(glGetUniformLocation(program, "frag_color"), 7); }};
    scene.shading = &shading;
    for (const char* keys : {"renderer = 'points'", "renderer = 'sprites'", "blend = 'alpha'"}) {
        clear(1);
        draw_effect(one_particle(keys, 0.5));
        EXPECT_LT(glm::distance(pixel(), {7, 0.5F, 3, 0}), 1e-3) << keys;
    }
    shading.glsl = "\nvec4 mote_shade(";
    EXPECT_THAT(error_message([&] { draw_effect(one_particle("")); }), HasSubstr("cannot compile"));
}

// Returns the values of the GL state that Mote must restore.
std::vector<double> query_gl_state() {
    std::vector<double> state;
    const auto append = [&](const auto& values) { state.insert(state.end(), values.begin(), values.end()); };
    for (const int name : {GL_CURRENT_PROGRAM,
                           GL_VERTEX_ARRAY_BINDING,
                           GL_ARRAY_BUFFER_BINDING,
                           GL_COPY_READ_BUFFER,
                           GL_COPY_WRITE_BUFFER,
                           GL_PIXEL_PACK_BUFFER_BINDING,
                           GL_PIXEL_UNPACK_BUFFER_BINDING,
                           GL_UNIFORM_BUFFER_BINDING,
                           GL_TRANSFORM_FEEDBACK_BUFFER_BINDING,
                           GL_DRAW_FRAMEBUFFER_BINDING,
                           GL_READ_FRAMEBUFFER_BINDING,
                           GL_ACTIVE_TEXTURE,
                           GL_VIEWPORT,
                           GL_BLEND,
                           GL_CULL_FACE,
                           GL_DEPTH_TEST,
                           GL_STENCIL_TEST,
                           GL_SCISSOR_TEST,
                           GL_RASTERIZER_DISCARD,
                           GL_PROGRAM_POINT_SIZE,
                           GL_COLOR_LOGIC_OP,
                           GL_CLIP_DISTANCE3,
                           GL_SAMPLE_ALPHA_TO_COVERAGE,
                           GL_FRAMEBUFFER_SRGB,
                           GL_PRIMITIVE_RESTART,
                           GL_MULTISAMPLE,
                           GL_BLEND_SRC_RGB,
                           GL_BLEND_DST_ALPHA,
                           GL_BLEND_EQUATION_RGB,
                           GL_BLEND_COLOR,
                           GL_COLOR_WRITEMASK,
                           GL_DEPTH_WRITEMASK,
                           GL_DEPTH_FUNC,
                           GL_DEPTH_RANGE,
                           GL_POLYGON_MODE,
                           GL_UNPACK_ROW_LENGTH,
                           GL_UNPACK_SKIP_ROWS,
                           GL_UNPACK_ALIGNMENT,
                           GL_PACK_ROW_LENGTH,
                           GL_UNPACK_SWAP_BYTES}) {
        std::array<double, 4> values{};
        glGetDoublev(static_cast<GLenum>(name), values.data());
        append(values);
    }
    GLint active = 0;
    glGetIntegerv(GL_ACTIVE_TEXTURE, &active);
    for (GLuint i = 0; i < 48; ++i) {
        std::array<GLint, 7> values{};
        glActiveTexture(GL_TEXTURE0 + i);
        glGetIntegerv(GL_TEXTURE_BINDING_2D, values.data());
        glGetIntegerv(GL_TEXTURE_BINDING_2D_ARRAY, &values[1]);
        glGetIntegerv(GL_TEXTURE_BINDING_BUFFER, &values[2]);
        glGetIntegerv(GL_SAMPLER_BINDING, &values[3]);
        glGetIntegeri_v(GL_UNIFORM_BUFFER_BINDING, i % 36, &values[4]);
        glGetIntegeri_v(GL_UNIFORM_BUFFER_START, i % 36, &values[5]);
        glGetIntegeri_v(GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, i % 4, &values[6]);
        append(values);
    }
    glActiveTexture(static_cast<GLenum>(active));
    return state;
}

// The objects that randomize_gl_state() binds.
struct HostObjects {
    gl::Buffer buffer;
    gl::Buffer feedback;
    gl::Texture texture;
    gl::VertexArray vertex_array;
    GLuint sampler = 0;
};

// Sets the GL state at random, as any host might leave it. Seed 0 gives a state that does not disturb drawing or
// reading.
void randomize_gl_state(unsigned seed, const HostObjects& objects) {
    std::mt19937 random(seed);
    const auto random_bool = [&] { return seed != 0 && random() % 2 == 0; };
    const auto name_or_zero = [&](GLuint name) { return random_bool() ? name : 0; };
    for (const int name : {GL_BLEND, GL_CULL_FACE, GL_DEPTH_TEST, GL_STENCIL_TEST, GL_SCISSOR_TEST,
                           GL_RASTERIZER_DISCARD, GL_PROGRAM_POINT_SIZE, GL_COLOR_LOGIC_OP, GL_CLIP_DISTANCE3,
                           GL_SAMPLE_ALPHA_TO_COVERAGE, GL_FRAMEBUFFER_SRGB, GL_PRIMITIVE_RESTART}) {
        random_bool() ? glEnable(static_cast<GLenum>(name)) : glDisable(static_cast<GLenum>(name));
    }
    for (GLuint i = 0; i < 48; ++i) {
        glActiveTexture(GL_TEXTURE0 + i);
        glBindTexture(GL_TEXTURE_2D, name_or_zero(objects.texture));
        glBindSampler(i, name_or_zero(objects.sampler));
        random_bool() ? glBindBufferRange(GL_UNIFORM_BUFFER, i % 36, objects.buffer, 256, 64)
                      : glBindBufferBase(GL_UNIFORM_BUFFER, i % 36, 0);
        glBindBufferBase(GL_TRANSFORM_FEEDBACK_BUFFER, i % 4, name_or_zero(objects.feedback));
    }
    glActiveTexture(GL_TEXTURE0 + name_or_zero(5));
    for (const int name : {GL_ARRAY_BUFFER, GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, GL_PIXEL_PACK_BUFFER,
                           GL_PIXEL_UNPACK_BUFFER, GL_UNIFORM_BUFFER}) {
        glBindBuffer(static_cast<GLenum>(name), name_or_zero(objects.buffer));
    }
    for (const int name : {GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_PACK_ROW_LENGTH, GL_UNPACK_SWAP_BYTES}) {
        glPixelStorei(static_cast<GLenum>(name), random_bool() ? 1 : 0);
    }
    glBindVertexArray(name_or_zero(objects.vertex_array));
    glBlendFunc(random_bool() ? GL_DST_COLOR : GL_ONE, random_bool() ? GL_SRC_ALPHA : GL_ZERO);
    glBlendEquation(random_bool() ? GL_MIN : GL_FUNC_ADD);
    glColorMask(random_bool() ? 0 : 1, 1, random_bool() ? 0 : 1, 1);
    glDepthRange(0, random_bool() ? 0.5 : 1);
    glDepthMask(random_bool() ? 0 : 1);
    glDepthFunc(random_bool() ? GL_NEVER : GL_LESS);
    glStencilFunc(random_bool() ? GL_NEVER : GL_ALWAYS, 0, 1);
    glCullFace(GL_FRONT_AND_BACK);
    glScissor(0, 0, 1, 1);
    glPolygonMode(GL_FRONT_AND_BACK, random_bool() ? GL_LINE : GL_FILL);
}

TEST_F(Host, RandomGlStateIsRestoredAndDoesNotChangeThePicture) {
    bind_new_target();
    HostObjects objects;
    objects.buffer.allocate(1024, GL_STATIC_DRAW);
    objects.feedback.allocate(1024, GL_STATIC_DRAW);
    glGenSamplers(1, &objects.sampler);
    glSamplerParameteri(objects.sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    const Effect effect = parse_effect(
        R"(emitter = [{ name = 'a', rate = 50, lifetime = 0.3, spread = 180, speed = 2, size = 0.4, blend = 'alpha', alpha = 0.5, ribbon.duration = 0.2, sprite.texture = 'mote:ring' },
                                                     { parent = 'a', burst = 9, renderer = 'splat', spread = 180, speed = 1, size = 0.05 }])");
    std::vector<std::vector<float>> pictures;
    std::vector<std::vector<std::uint8_t>> finished;
    for (unsigned seed = 0; seed < 12; ++seed) {
        clear(1);
        randomize_gl_state(seed, objects);
        std::vector<double> before = query_gl_state();
        {
            System on_gl = create_system(effect, {BackendKind::gl}, shared_context());
            System on_cpu(effect);
            on_cpu.set_transform({{0.3, 0, 0}});
            for (int frame = 0; frame < 4; ++frame) {
                advance_all(std::array{&on_gl, &on_cpu}, 0.125);
                ASSERT_EQ(query_gl_state(), before) << seed;
            }
            EXPECT_FALSE(on_gl.read().particles.empty());
            Renderer renderer({.width = 30, .height = 20, .post = PostChain::gl}, shared_context());
            renderer.draw(on_gl);
            finished.push_back(renderer.image().rgba);
            ASSERT_EQ(query_gl_state(), before) << seed;
            // These three are meant to affect a draw into the host's scene.
            glDisable(GL_SCISSOR_TEST);
            glDisable(GL_STENCIL_TEST);
            glColorMask(1, 1, 1, 1);
            before = query_gl_state();
            draw(*shared_context(), std::array{&on_gl, &on_cpu}, scene);
            ASSERT_EQ(query_gl_state(), before) << seed;
        }
        ASSERT_EQ(query_gl_state(), before) << seed;
        randomize_gl_state(0, objects);
        glReadPixels(0, 0, 64, 64, GL_RGBA, GL_FLOAT, pictures.emplace_back(std::size_t{64} * 64 * 4).data());
        EXPECT_TRUE(pictures.back() == pictures.front() && finished.back() == finished.front()) << seed;
    }
    EXPECT_GT(std::ranges::max(pictures.front()), 0.4);
}

TEST_F(Host, TwoContextsCanBeUsedAlternately) {
    const Effect effect =
        parse_effect("emitter = [{ count = 50, spread = 180, speed = 1, size = 0.3, blend = 'alpha' }]");
    const auto frame = [](System& system, Renderer& renderer) {
        system.advance(0.1);
        renderer.draw(system);
        return renderer.image().rgba;
    };
    const auto use_first = make_context_restorer();
    System system = create_system(effect, {BackendKind::gl}, shared_context());
    Renderer renderer({.width = 40, .height = 30}, shared_context());
    {
        const Context other = Context::headless();
        const auto use_second = make_context_restorer();
        System other_system = create_system(effect, {BackendKind::gl}, other);
        Renderer other_renderer({.width = 40, .height = 30}, other);
        std::vector<std::uint8_t> last;
        for (int i = 0; i < 3; ++i) {
            use_first();
            const std::vector<std::uint8_t> picture = frame(system, renderer);
            use_second();
            EXPECT_EQ(frame(other_system, other_renderer), picture);
            EXPECT_NE(std::exchange(last, picture), picture);
        }
    }
    use_first();
    EXPECT_EQ(system.read().particles.size(), 50);
}

TEST_F(Host, NewSystemsCompileNoShadersAndLeakNoObjects) {
    bind_new_target();
    const Effect effect = parse_effect("emitter = [{ count = 5, blend = 'alpha', ribbon.duration = 1 }]");
    const auto create_and_destroy = [&](bool drawn) {
        System system = create_system(effect, {BackendKind::gl}, shared_context());
        system.step();
        if (drawn) {
            draw(*shared_context(), system, scene);
        }
    };
    const auto objects = [] {
        int count = 0;
        for (GLuint name = 1; name < 200'000; ++name) {
            count += glIsBuffer(name) + glIsTexture(name) + glIsFramebuffer(name) + glIsVertexArray(name) +
                     glIsProgram(name);
        }
        return count;
    };
    create_and_destroy(true);
    const std::pair before(compiled_shaders.size(), objects());
    for (int i = 0; i < 10'000; ++i) {
        create_and_destroy(i % 50 == 0);
    }
    EXPECT_EQ(std::pair(compiled_shaders.size(), objects()), before);
}

TEST_F(Host, ASystemWithNoSlotsHasEmptyBuffers) {
    System system(parse_effect("emitter = [{ count = 0 }]"));
    const std::vector<EmitterBuffers> buffers = gl_buffers(*shared_context(), system);
    ASSERT_EQ(buffers.size(), 1);
    EXPECT_EQ(buffers[0].ranges[0].count + buffers[0].ranges[1].count, 0);
}

TEST(CApi, RunsAnEffectFromMemoryWithTheHostsFiles) {
    const auto read = [](const char* name, std::size_t* size, void* user) -> const void* {
        const auto& mesh = *static_cast<std::string*>(user);
        *size = mesh.size();
        return std::string_view(name) == "m.obj" ? mesh.data() : nullptr;
    };
    std::string mesh = "v 0 0 2\nv 1 0 2\nv 0 1 2\nf 1 2 3\n";
    mote_effect* effect = mote_effect_parse(
        "parameters.v = [0, 0, 0]\nemitter = [{ name = 'e', capacity = 8, velocity = 'v', intensity = 2, shape = { "
        "type = 'mesh', file = 'm.obj' } }]",
        read, &mesh);
    mote_system* system = mote_system_create_cpu(effect, 1);
    mote_effect_destroy(effect);
    ASSERT_NE(system, nullptr) << mote_last_error();
    mote_burst burst = mote_default_burst();
    burst.count = 10;
    burst.tint[1] = 0.25;
    EXPECT_EQ(mote_set_parameter(system, "v", std::array<double, 3>{0, 0, 4}.data(), 3), MOTE_OK);
    EXPECT_EQ(mote_emit(system, "e", &burst), MOTE_OK);
    EXPECT_EQ(mote_advance_all(&system, 1, 0.25), MOTE_OK);
    std::array<mote_particle, 2> particles{};
    std::size_t alive = 0;
    mote_arrays arrays{};
    mote_state state{};
    EXPECT_EQ(mote_read(system, particles.data(), 2, &alive) + mote_get_arrays(system, &arrays, 1) +
                  mote_get_state(system, &state),
              MOTE_OK);
    EXPECT_EQ(std::tuple(alive, state.dropped, state.time, arrays.ranges[0].count), std::tuple(8, 2, 0.25, 8));
    EXPECT_NEAR(particles[1].position[2], 3, 1e-5);
    std::array<double, 3> origin{1, 1, 1};
    EXPECT_EQ(mote_get_origins(system, origin.data(), 1), MOTE_OK);
    EXPECT_THAT(origin, ::testing::Each(0));
    EXPECT_EQ(mote_get_origins(system, origin.data(), 2), MOTE_BAD_INPUT);
    EXPECT_EQ(arrays.position[0][1], particles[1].position[0]);
    EXPECT_THAT(particles[1].color, ::testing::ElementsAre(2, 0.5, 2, 1));
    mote_system_destroy(system);

    effect = mote_effect_parse("emitter = [{ count = 1, shape = { type = 'mesh', file = 'other.obj' } }]", read, &mesh);
    EXPECT_EQ(mote_system_create(effect, nullptr, nullptr), nullptr);
    EXPECT_THAT(mote_last_error(), HasSubstr("the host has no file 'other.obj'"));
    mote_effect_destroy(effect);
}

TEST(CApi, EveryFailureIsAStatusAndAMessage) {
    const auto fails = [](bool failed, const char* message) {
        return failed && ::testing::Value(mote_last_error(), HasSubstr(message));
    };
    mote_effect* effect = mote_effect_preset("fountain");
    mote_system* system = mote_system_create_cpu(effect, 0);
    const mote_options on_gl{MOTE_GL};
    const std::array twice{system, system};
    mote_pointers pointers{};
    EXPECT_TRUE(fails(mote_effect_load("/no/such.toml") == nullptr, "No such file"));
    EXPECT_TRUE(fails(mote_effect_parse(nullptr, nullptr, nullptr) == nullptr, "text is NULL"));
    EXPECT_TRUE(fails(mote_advance(nullptr, 1) == MOTE_BAD_INPUT, "system is NULL"));
    std::size_t alive = 0;
    EXPECT_TRUE(fails(mote_read(nullptr, nullptr, 0, &alive) == MOTE_BAD_INPUT, "system is NULL"));
    EXPECT_TRUE(fails(mote_advance_all(&system, 1, -1) == MOTE_BAD_INPUT, "not -1"));
    EXPECT_TRUE(fails(mote_advance_all(twice.data(), 2, 1) == MOTE_BAD_INPUT, "twice"));
    EXPECT_TRUE(fails(mote_effect_scale(effect, 0) == MOTE_BAD_INPUT, "from 1"));
    EXPECT_TRUE(fails(mote_get_arrays(system, nullptr, 2) == MOTE_BAD_INPUT, "only 1 emitters"));
    EXPECT_TRUE(fails(mote_get_cuda_pointers(system, &pointers, 1) == MOTE_BAD_INPUT, "cuda backend"));
    EXPECT_TRUE(fails(mote_system_create(effect, nullptr, &on_gl) == nullptr, "no OpenGL context"));
    EXPECT_TRUE(fails(mote_draw(nullptr, &system, 1, nullptr) == MOTE_BAD_INPUT, "is NULL"));
    EXPECT_STREQ(mote_version(), version());
    mote_system_destroy(system);
    mote_effect_destroy(effect);
}

TEST(Embedding, SystemsAdvancedTogetherMatchThoseAdvancedAlone) {
    Effect effect = parse_effect("force = [{ type = 'curl' }]\nemitter = [{ count = 999, lifetime = 0.1 }]");
    std::vector<System> systems;
    std::vector<System*> pointers;
    systems.reserve(100);
    for (effect.seed = 0; effect.seed < 100; ++effect.seed) {
        pointers.push_back(&systems.emplace_back(effect));
    }
    advance_all(pointers, 0.2);
    for (effect.seed = 0; effect.seed < 100; ++effect.seed) {
        System alone(effect);
        alone.advance(0.2);
        EXPECT_EQ(alone.read().particles, systems[static_cast<std::size_t>(effect.seed)].read().particles);
    }
}

TEST(Embedding, BoundsAreCloseForSimpleEffectsAndFollowAMovingSystem) {
    System system(
        parse_effect("force = [{ type = 'gravity', acceleration = [0, -8, 0] }]\nemitter = [{ name = 'e', rate = 'time "
                     "< 9 ? 100 : 0', lifetime = 1, spread = 180, speed = 1 }]"));
    system.seek(2);
    system.teleport({{500, 0, 0}});
    system.seek(5.5);
    const WorldBox box = system.bounds();
    EXPECT_TRUE(near({box.low.x, box.low.y, box.high.y}, {499, -5, 1}, 0.2));
    system.seek(11);
    EXPECT_GT(system.bounds().low.x, system.bounds().high.x);
}

}  // namespace
}  // namespace mote::test
