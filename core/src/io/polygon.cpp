// Cuts polygons into triangles by clipping ears. An ear is a corner whose triangle lies wholly inside the polygon.
#include <algorithm>
#include <cmath>
#include <deque>
#include <glm/glm.hpp>

#include "io/mesh.hpp"

namespace mote {
namespace {

using glm::dvec2;
using glm::dvec3;

dvec3 position_of(const Mesh& mesh, std::uint32_t vertex) {
    const std::array<float, 3>& p = mesh.positions[vertex];
    return {p[0], p[1], p[2]};
}

// Returns twice the area of a triangle. It is positive if `c` is to the left of the line from `a` to `b`.
double turn(const dvec2& a, const dvec2& b, const dvec2& c) {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

class EarClipper {
public:
    // The polygon is seen along the axis that is nearest to its normal, from the side where it runs anticlockwise.
    // Dropping a coordinate rounds nothing, so corners that are in line stay in line.
    EarClipper(Mesh& mesh, std::span<const std::uint32_t> vertices) : mesh_(mesh), remaining_(vertices.size()) {
        const dvec3 origin = position_of(mesh, vertices[0]);
        dvec3 normal(0);
        for (std::size_t i = 2; i < remaining_; ++i) {
            normal += glm::cross(position_of(mesh, vertices[i - 1]) - origin, position_of(mesh, vertices[i]) - origin);
        }
        const dvec3 size = glm::abs(normal);
        const int axis = size.x > std::max(size.y, size.z) ? 0 : size.y > size.z ? 1 : 2;
        for (std::size_t i = 0; i < remaining_; ++i) {
            const dvec3 p = position_of(mesh, vertices[i]);
            corners_.push_back({{p[(axis + 1) % 3], std::copysign(1.0, normal[axis]) * p[(axis + 2) % 3]},
                                vertices[i],
                                (i + remaining_ - 1) % remaining_,
                                (i + 1) % remaining_});
            by_x_.push_back(i);
        }
        std::ranges::sort(by_x_, {}, [&](std::size_t i) { return corners_[i].at.x; });
    }

    void run() {
        for (std::size_t before = 0; remaining_ > 3 && remaining_ != before;) {
            before = remaining_;
            clip_ears();
        }
        // What is left is one triangle, or else crosses itself.
        while (remaining_ > 2) {
            clip(corners_[first_].next);
        }
    }

private:
    struct Corner {
        dvec2 at;
        std::uint32_t vertex;
        std::size_t previous;
        std::size_t next;
        int times_queued = 0;
        bool clipped = false;
    };

    // Tries each corner, and tries it again whenever a neighbour goes. Sending it to the back of the queue then keeps
    // the ears small, so that few other corners lie near each. Corners of no area go first, because they are no part of
    // the shape and would mislead the tests of others.
    void clip_ears() {
        std::deque<std::size_t> queue;
        const auto enqueue = [&](std::size_t i) {
            ++corners_[i].times_queued;
            is_flat(corners_[i]) ? queue.push_front(i) : queue.push_back(i);
        };
        for (std::size_t i = corners_[first_].next; queue.size() < remaining_; i = corners_[i].next) {
            enqueue(i);
        }
        while (!queue.empty() && remaining_ > 3) {
            const std::size_t index = queue.front();
            queue.pop_front();
            Corner& corner = corners_[index];
            --corner.times_queued;
            if (!corner.clipped && (is_flat(corner) || (corner.times_queued == 0 && is_ear(corner)))) {
                clip(index);
                enqueue(corner.previous);
                enqueue(corner.next);
            }
        }
    }

    void clip(std::size_t index) {
        Corner& corner = corners_[index];
        mesh_.triangles.push_back({corners_[corner.previous].vertex, corner.vertex, corners_[corner.next].vertex});
        corners_[corner.previous].next = corner.next;
        corners_[corner.next].previous = corner.previous;
        corner.clipped = true;
        first_ = corner.previous;
        --remaining_;
    }

    [[nodiscard]] bool is_flat(const Corner& corner) const {
        return turn(corners_[corner.previous].at, corner.at, corners_[corner.next].at) == 0;
    }

    [[nodiscard]] bool is_ear(const Corner& corner) const {
        const std::array<dvec2, 3> ear{corners_[corner.previous].at, corner.at, corners_[corner.next].at};
        if (turn(ear[0], ear[1], ear[2]) < 0) {
            return false;
        }
        const auto x_of = [&](std::size_t i) { return corners_[i].at.x; };
        const auto [left, right] = std::minmax({ear[0].x, ear[1].x, ear[2].x});
        return std::none_of(std::ranges::lower_bound(by_x_, left, {}, x_of),
                            std::ranges::upper_bound(by_x_, right, {}, x_of),
                            [&](std::size_t i) { return !corners_[i].clipped && intrudes(corners_[i], ear); });
    }

    // Returns whether a corner lies inside a triangle, or on the cut that would free it, or has an edge that enters it.
    [[nodiscard]] bool intrudes(const Corner& corner, const std::array<dvec2, 3>& ear) const {
        const auto sides = [&](const dvec2& p) {
            return dvec3(turn(ear[0], ear[1], p), turn(ear[1], ear[2], p), turn(ear[2], ear[0], p));
        };
        const dvec3 own = sides(corner.at);
        if (own.x < 0 || own.y < 0 || own.z < 0) {
            return false;
        }
        const dvec3 before = sides(corners_[corner.previous].at);
        const dvec3 after = sides(corners_[corner.next].at);
        const auto enters = [&](const dvec3& far_end) {
            return glm::all(glm::greaterThan(glm::max(own, far_end), dvec3(0)));
        };
        // A stretch of no width runs both ways along one path. Its bend looks like an ear, but encloses nothing.
        const bool retraces = corner.at == ear[1] && before.x > 0 && before.y == 0 && after.x == 0 && after.y > 0;
        return (own.x > 0 && own.y > 0) || retraces || enters(before) || enters(after);
    }

    Mesh& mesh_;
    std::vector<Corner> corners_;
    std::vector<std::size_t> by_x_;  // The indices of the corners, from left to right.
    std::size_t first_ = 0;          // Any corner that has not been clipped.
    std::size_t remaining_;
};

// Splits a quad along the diagonal that lies inside it. If both do, the shorter one folds a bent quad less.
void add_quad(Mesh& mesh, std::span<const std::uint32_t> v) {
    const auto edge = [&](std::size_t from, std::size_t to) {
        return position_of(mesh, v[to]) - position_of(mesh, v[from]);
    };
    const auto is_inside = [&](std::size_t i) {
        const dvec3 diagonal = edge(i, i + 2);
        return glm::dot(glm::cross(edge(i, i + 1), diagonal), glm::cross(diagonal, edge(i, (i + 3) % 4))) >= 0;
    };
    if (is_inside(0) != is_inside(1) ? is_inside(0) : glm::length(edge(0, 2)) < glm::length(edge(1, 3))) {
        mesh.triangles.insert(mesh.triangles.end(), {{v[0], v[1], v[2]}, {v[0], v[2], v[3]}});
    } else {
        mesh.triangles.insert(mesh.triangles.end(), {{v[0], v[1], v[3]}, {v[1], v[2], v[3]}});
    }
}

}  // namespace

void add_polygon(Mesh& mesh, std::span<const std::uint32_t> corners) {
    if (corners.size() == 3) {
        mesh.triangles.push_back({corners[0], corners[1], corners[2]});
    } else if (corners.size() == 4) {
        add_quad(mesh, corners);
    } else {
        EarClipper(mesh, corners).run();
    }
}

}  // namespace mote
