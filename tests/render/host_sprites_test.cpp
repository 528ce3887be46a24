// Tests sprites in a host's scene: their order, their softness and the host's flipbooks.
#include <glm/gtc/matrix_access.hpp>

#include "support/flipbook.hpp"
#include "support/host.hpp"

namespace mote::test {
namespace {

std::string half_clear_disc(const char* color, double z) {
    return one_particle(fmt::format("{}blend = 'alpha'\nalpha = 0.5\ncolor = '{}'", disc_sprite, color), z);
}

TEST_F(Host, TwoCamerasEachSeeAllSystemsInTheirOwnOrder) {
    bind_new_target();
    System outer = create_system(parse_effect(half_clear_disc("#f00", 1) + half_clear_disc("#00f", -1)),
                                 {BackendKind::gl}, shared_context());
    System inner(parse_effect(half_clear_disc("#0f0", 0)));
    for (const float z : {4.0F, -4.0F, 4.0F, -4.0F}) {
        view = glm::lookAt(glm::vec3(0, 0, z), glm::vec3(0), glm::vec3(0, 1, 0));
        clear(1);
        draw(*shared_context(), outer, scene);
        EXPECT_TRUE(near(glm::dvec4(pixel()), z > 0 ? dvec3(0.5, 0, 0.25) : dvec3(0.25, 0, 0.5), 1e-3)) << z;
        clear(1);
        draw(*shared_context(), std::array{&outer, &inner}, scene);
        EXPECT_TRUE(near(glm::dvec4(pixel()), z > 0 ? dvec3(0.5, 0.25, 0.125) : dvec3(0.125, 0.25, 0.5), 1e-3)) << z;
    }
}

// Replaces a projection's near plane with a plane in eye space, by Lengyel's method.
glm::mat4 with_near_plane(const glm::mat4& projection, const glm::vec4& plane) {
    const glm::vec4 corner = glm::inverse(projection) * glm::vec4(glm::sign(plane.x), glm::sign(plane.y), 1, 1);
    return glm::row(projection, 2, plane * (2 / glm::dot(plane, corner)) - glm::row(projection, 3));
}

TEST_F(Host, SpritesFadeAndSortTheSameUnderAnObliqueNearPlane) {
    bind_new_target();
    const gl::Texture copy;
    scene.depth_texture = copy;
    scene.depth_test = false;
    for (const glm::mat4& plain : {projection, glm::ortho(-1.0F, 1.0F, -1.0F, 1.0F, 0.5F, 20.0F)}) {
        projection = with_near_plane(plain, {0.6F, -0.3F, -0.74F, -1.2F});
        // The wall is the plane z = 0, and fills the lower half of the picture. The upper half is at the far plane.
        std::vector<float> depths(std::size_t{64} * 64, 1);
        for (std::size_t i = 0; i < depths.size() / 2; ++i) {
            const glm::vec2 device = (glm::vec2(i % 64, i / 64) + 0.5F) / 32.0F - 1.0F;
            const glm::vec4 centre = plain * glm::vec4(0, 0, -4, 1);
            const glm::vec4 wall = projection * glm::inverse(plain) * glm::vec4(device, centre.z / centre.w, 1);
            depths[i] = wall.z / wall.w / 2 + 0.5F;
        }
        glBindTexture(GL_TEXTURE_2D, copy);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_DEPTH_COMPONENT32F, 64, 64, 0, GL_DEPTH_COMPONENT, GL_FLOAT, depths.data());
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        clear(1);
        draw_effect(one_particle(disc_sprite + "sprite.softness = 0.4", 0.1));
        for (const int x : {24, 32, 40}) {
            EXPECT_NEAR(pixel(x, 26).r, 0.25, 1e-3) << x;
            EXPECT_NEAR(pixel(x, 38).r, 1, 1e-3) << x;
        }
        // The red disc is nearer to the eye, but farther from the tilted plane.
        clear(1);
        draw_effect(half_clear_disc("#f00", 0.6) + "shape = { type = 'line', from = [0.3, 0, 0], to = [0.3, 0, 0] }\n" +
                    half_clear_disc("#00f", 0.5));
        EXPECT_TRUE(near(glm::dvec4(pixel(37, 34)), {0.5, 0, 0.25}, 1e-3));
    }
}

TEST_F(Host, NoCellOfAHostsFlipbookBleedsIntoAnother) {
    bind_new_target();
    const gl::Texture texture;
    scene.textures[0] = texture;
    System system(parse_effect(shrinking_sprites("host:0")));
    system.seek(middle_cell_seconds);
    for (const auto& [width, height] : {std::pair(192, 192), {72, 144}, {100, 62}}) {
        glBindTexture(GL_TEXTURE_2D, texture);
        glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
                     green_cell_among_red(width, height).rgba.data());
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
        glGenerateMipmap(GL_TEXTURE_2D);
        clear(1);
        draw(*shared_context(), system, scene);
        const std::vector<glm::vec4> all = pixels();
        EXPECT_LT(std::ranges::max(all, {}, [](const glm::vec4& p) { return p.r; }).r, 1e-6) << width;
        EXPECT_GE(std::ranges::max(all, {}, [](const glm::vec4& p) { return p.g; }).g, 0.99) << width;
    }
}

}  // namespace
}  // namespace mote::test
