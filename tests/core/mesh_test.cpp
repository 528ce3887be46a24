// Tests of reading OBJ files, and of cutting their polygons into triangles.
#include "io/mesh.hpp"

#include <fmt/format.h>

#include <map>
#include <numbers>
#include <numeric>
#include <random>

#include "support/support.hpp"

namespace mote::test {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;
using Outline = std::vector<glm::dvec2>;
using Triangle = std::array<std::uint32_t, 3>;

// A polygon's signed area is the sum of its triangles' for any way of cutting it. They cover it exactly once only if
// none is reversed, which is when their unsigned areas have that sum too.
void expect_exact_cover(const Outline& outline, const dvec3& across, const dvec3& up) {
    Mesh mesh;
    double area = 0;
    for (std::size_t i = 0; i < outline.size(); ++i) {
        const glm::vec3 p = across * outline[i].x + up * outline[i].y;
        mesh.positions.push_back({p.x, p.y, p.z});
        area += glm::cross(dvec3(outline[i], 0), dvec3(outline[(i + 1) % outline.size()], 0)).z;
    }
    std::vector<std::uint32_t> corners(outline.size());
    std::iota(corners.begin(), corners.end(), 0U);
    add_polygon(mesh, corners);
    double covered = 0;
    double signed_sum = 0;
    for (const auto& [a, b, c] : mesh.triangles) {
        const double part = glm::cross(dvec3(outline[b] - outline[a], 0), dvec3(outline[c] - outline[a], 0)).z;
        covered += std::abs(part);
        signed_sum += part;
    }
    EXPECT_NEAR(covered, std::abs(area), 1e-6 * std::abs(area));
    EXPECT_NEAR(signed_sum, area, 1e-6 * std::abs(area));
}

void expect_exact_cover_in_any_order(Outline outline, const dvec3& across, const dvec3& up) {
    for (std::size_t i = 0; i < 2 * outline.size(); ++i) {
        std::rotate(outline.begin(), outline.begin() + 1, outline.end());
        if (i == outline.size()) {
            std::ranges::reverse(outline);
        }
        expect_exact_cover(outline, across, up);
    }
}

// Walks round a random patch of a grid's cells. The outline has corners in line, and may touch itself.
Outline random_outline(std::mt19937& random) {
    using Point = std::pair<int, int>;
    std::multimap<Point, Point> edges;
    for (int cell = 0; cell < 36; ++cell) {
        const int x = cell % 6;
        const int y = cell / 6;
        const std::array<Point, 4> square{{{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}}};
        const bool filled = cell == 0 || random() % 3 != 0;
        for (std::size_t i = 0; filled && i < 4; ++i) {
            const std::pair<const Point, Point> reversed(square.at((i + 1) % 4), square.at(i));
            if (std::erase_if(edges, [&](const auto& edge) { return edge == reversed; }) == 0) {
                edges.emplace(reversed.second, reversed.first);
            }
        }
    }
    Outline outline;
    for (auto edge = edges.begin(); edge != edges.end();) {
        outline.emplace_back(edge->first.first, edge->first.second);
        const Point next = edge->second;
        edges.erase(edge);
        edge = edges.find(next);
    }
    return outline;
}

TEST(Polygon, IsCoveredOnceFromAnyCornerInEitherDirection) {
    const Outline dart{{0, 0}, {1, 5}, {2, 0}, {1, 9}};
    const Outline frame{{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0}, {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}};
    const Outline repeated_corners{{0, 0}, {0, 0}, {2, 0}, {2, 2}, {1, 1}, {1, 1}, {0, 2}, {0, 0}};
    for (const Outline& outline : {dart, frame, repeated_corners}) {
        expect_exact_cover_in_any_order(outline, {1, 0, 0}, {0, 1, 0});
        expect_exact_cover_in_any_order(outline, {0.3, -0.7, 0.1}, {0.2, 0.1, 0.9});
    }
}

TEST(Polygon, RandomOutlinesInRandomPlanesAreCoveredOnce) {
    for (unsigned seed = 0; seed < 60; ++seed) {
        SCOPED_TRACE(seed);
        std::mt19937 random(seed);
        const auto slope = [&] { return seed % 2 == 0 ? 0 : static_cast<double>(random() % 1000) / 1001 - 0.5; };
        dvec3 across{slope(), slope(), slope()};
        dvec3 up{slope(), slope(), slope()};
        across[static_cast<int>(seed % 3)] = up[static_cast<int>((seed + 1) % 3)] = 1;
        expect_exact_cover_in_any_order(random_outline(random), across, up);
    }
}

TEST(Polygon, ASpiralOfThousandsOfCornersIsCoveredOnce) {
    Outline outline(4000);
    for (std::size_t i = 0; i < 2000; ++i) {
        const double turns = static_cast<double>(i) / 200;
        const glm::dvec2 outward(std::cos(2 * std::numbers::pi * turns), std::sin(2 * std::numbers::pi * turns));
        outline[i] = outward * (turns + 1.5);
        outline[3999 - i] = outward * (turns + 1);
    }
    expect_exact_cover(outline, {0, 0, 1}, {1, 0, 0});
}

const std::string square = "v 0 0 0\nv 1.5 0 0\nv 1.5 1 0\nv 0 1 0\n";

TEST(Obj, ReadsEveryWayOfWritingAFace) {
    const Mesh expected = parse_obj(square + "f 1 2 3 4\n");
    EXPECT_THAT(expected.triangles, ElementsAre(Triangle{0, 1, 3}, Triangle{1, 2, 3}));
    for (const std::string& text : {
             square + "f 1 2 3\\\n 4",
             square + "f 1 \\ \r\n2\\\r\n3 4\r\n\x1a",
             square + "f 1 2 3 4 # 1 note",
             square + "f 1 2 3 4#note\\\n",
             square + "f 1// 2// 3// 4//",
             square + "f 1/ 2/9 3//9 4/9/9",
             square + "f -4 -3 -2 -1\nv nan nan nan\nl 1 2\nf 1 2",
             "f 1 2 3 4\n" + square,
             "# C:\\models\\\nmtllib C:\\models\\\n" + square + "usemtl none\n\tf\t1\t2\t3\t4",
             std::string("\xef\xbb\xbfv 0 0\rv +15e-1 \\\r0 0 1\r  v 1.5, 1., 0 # z\rv 0 1 0 .5 .5 .5\rf 1 2 3 4\r"),
         }) {
        Mesh mesh = parse_obj(text);
        mesh.positions.resize(4);
        EXPECT_EQ(mesh.positions, expected.positions) << text;
        EXPECT_EQ(mesh.triangles, expected.triangles) << text;
    }
}

TEST(Obj, AFaceMayHaveHundredsOfCornersAndCrossItself) {
    std::string vertices;
    std::string face = "f";
    for (int i = 1; i <= 300; ++i) {
        vertices += fmt::format("v {} {} 0\n", i * i % 31, i * i * i % 37);
        face += fmt::format(" {}", i);
    }
    EXPECT_EQ(parse_obj(vertices + face).triangles.size(), 298);
}

TEST(Obj, ErrorsGiveTheLineAndTheCause) {
    const auto error_of = [](const std::string& text) { return input_error([&] { parse_obj(text); }); };
    EXPECT_THAT(error_of("v 0 0 \\\r\n0\r\n\r\nv 1,5 0,0 0,0"),
                StartsWith("line 4: '1,5' is not a number; write a point"));
    EXPECT_THAT(error_of(square + "v 1 two 3"), StartsWith("line 5: 'two' is not a number"));
    EXPECT_THAT(error_of(square + "f 1 2 3\nf 1 2 3 9\n"), StartsWith("line 6: the face names vertex 9"));
    EXPECT_THAT(error_of(square + "v inf 0 0\nf 1 2 5"), StartsWith("line 6: the face names vertex 5, whose values"));
    for (const char* index : {"0", "-5", "2.5", "x", "4294967297"}) {
        EXPECT_THAT(error_of(square + "f 1 2 " + index),
                    StartsWith(fmt::format("line 5: '{}' is not the index", index)));
    }
    EXPECT_THAT(error_of(std::string("\xff\xfev\0 \0", 6)), HasSubstr("save it as UTF-8"));
}

}  // namespace
}  // namespace mote::test
